"""Tell words about a password, as in a form or an error, from the words of a passphrase."""

from __future__ import annotations

import re

from .values import word_set

_TELLING = word_set(
    """authenticate authentication cannot characters chars configured confirm credential
    credentials denied digits disabled enabled encrypted enter environment expired expires failed
    forgot forgotten generated hashed incorrect invalid keychain maximum minimum mismatch missing
    must omitted optional passphrase passphrases password passwords please provide provided
    redacted rejected required requires reset revoked rotated should skipped specified stored
    successfully unchanged updated user's valid 1password bitwarden lastpass keepass
    passwort passwörter kennwort bitte eingeben erforderlich falsch geändert mindestens muss siehe
    ungültig vergessen zeichen contraseña contraseñas senha senhas caracteres debe deve incorrecta
    incorreta ingrese introduce introduzca digite inválida mínimo obligatoria obligatorio
    obrigatória obrigatório requerida caractères doit invalide obligatoire oublié requis saisissez
    veuillez almeno caratteri errata inserisci obbligatoria wachtwoord minimaal onjuist tekens
    verplicht hasło wymagane znaków lösenord tecken salasana şifre parola gerekli karakter пароль
    pflichtfeld zorunlu zorunludur wajib povinné krävs påkrevd pakollinen kötelező
    sandi попробуйте введите должен минимум неверный обязательно обязательное символов"""
)
# Any of these may turn up in a passphrase, so it takes several, or one among few words.
_SUGGESTIVE = word_set(
    """above accepted account admin administrator again ask auto available below blank change
    changed check choose connect contain contains created database default empty error field file
    found from hash hidden input later least leave length log login manager masked match needed
    none not null ok pending prompt protected removed returns same saved secret secrets see sent set
    short sign str string strong success token tokens too unknown use used user value variable
    vault via weak wrong you your nicht passe voir менее non não не нет nie niet keine
    ninguna aucun ver véase см"""
)
_OF_FORMS = word_set(
    """allowed can't common create doesn't don't hide isn't least letter letters lowercase match
    new number only repeat retype rules save shared show symbol type update uppercase your"""
)
_SENTENCE = re.compile(r"[A-Z][a-z']*(?:,? [a-z'-]+)+[.?!]?")
_DIRECTIONS = word_set("ask see contact leave same siehe voir ver véase см")
_UNSPACED = re.compile(
    "ください|ません|必須|以上|文字|入力|設定|変更|参照|请|請|必须|必填|不能|至少|错误|錯誤|输入|輸入"
    "|確認|確定|未|管理|不明|なし|同じ|同上|见|見|文档|联系|默认|为空|已|없음|확인|문의|참조"
    "|设置|密码|密碼|パスワード|비밀번호|입력|이상|필수|니다|세요"
)
_GRAMMAR = word_set(
    """a an and are as at be by can for has if in is it no of on or that the this to we when will
    with you der die das ist wird el la de en es se le les est du des para que não"""
)


def is_message(value: str) -> bool:
    words = [word.strip(".,:;?()'\"`*") for word in value.lower().split()]
    if _UNSPACED.search(value) or not _TELLING.isdisjoint(words):
        return True
    if words and words[0] in _DIRECTIONS:
        return True
    # Written as a sentence, with the vocabulary of forms.
    if _SENTENCE.fullmatch(value) and not _OF_FORMS.isdisjoint(words):
        return True
    suggestive = sum(word in _SUGGESTIVE for word in words)
    needed = 1 if len(words) < 4 else 2 if len(words) < 6 else 3
    return suggestive >= needed + any(map(str.isdigit, value))


def has_grammar(value: str) -> bool:
    return not _GRAMMAR.isdisjoint(value.lower().split())
