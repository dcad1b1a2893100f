"""The names under which secrets are written down, and how much each says about its value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from .messages import has_grammar, is_message
from .values import (
    any_of,
    is_generated,
    is_noise,
    is_password_like,
    is_public,
    is_stand_in,
    word_set,
    words_of,
)

DIGITS = re.compile(r"\d{3,19}(?:[ -]\d{2,6}){0,5}(?![.,:]\d|[A-Za-z\d_%位桁자])")
DICEWARE = re.compile(
    r"(?!.*\b(?i:token|key|cred|auth|api|openai|test))[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}"
)
_ENCODED = re.compile(r"(?:base64:)?(?!(?:(?:[A-Z]?[a-z]{2,}|v\d)[-_/:.]){2})[\w+/.~%-]+={0,2}")
_PATTERN = re.compile(r"\[\^?(?:[^\]]{0,40}(?:a-[fz]|A-[FZ]|0-9)|\\[dwsW])|\(\?:")
# The name of a variable, a verdict, and what lies between two string literals.
_NOT_CHOSEN = re.compile(
    r"(?:\w+/)?[A-Z]+(?:_[A-Z]+)+|[,;:)}\]+].*\s.*| \. .*|(?i:fail(?:ed)?)|\d+ bytes"
)


class Kind(IntEnum):
    """What a value must look like to be masked under a label."""

    HINT = 1  # long and generated
    DIGITS = 2  # a PIN, a one-time code, a card's number
    TOKEN = 3  # anything but words
    PASSWORD = 4  # anything that a person might choose
    PHRASE = 5  # the same, and spaces are to be expected

    def admits(self, value: str) -> bool:
        """Whether `value`, known to be data and not code, is a secret under such a label."""
        if self is Kind.DIGITS:
            return bool(DIGITS.fullmatch(value))
        if len(value) < 4 or value != value.strip() or is_stand_in(value) or is_public(value):
            return False
        if _PATTERN.search(value):
            return False
        if self is Kind.HINT:
            return bool(_ENCODED.fullmatch(value)) and is_noise(value)
        if self is Kind.TOKEN:
            is_chosen = len(value) > 7 and bool(DIGITS.fullmatch(value) or is_password_like(value))
            if " " in value:
                return value.count(" ") > 3 and Kind.PHRASE.admits(value) and not has_grammar(value)
            return is_chosen or is_generated(value, 10) or bool(DICEWARE.fullmatch(value))
        # In a file of translations, the value of "password" is the word for it.
        is_translation = value.lower() in _TERMS and not (value.isascii() and value.islower())
        return not (_NOT_CHOSEN.fullmatch(value) or is_translation or is_message(value))


class Label(NamedTuple):
    name: str
    start: int
    end: int
    kind: Kind


def _terms(kind: Kind, terms: str) -> dict[str, Kind]:
    return {term.strip(): kind for term in terms.split(",")}


# Terms that mean the same wherever they end a name, with any of ` _-` or nothing between words.
_TERMS = {
    **_terms(
        Kind.PASSWORD,
        """passwort, kennwort, zugangscode, geheimnis, wachtwoord, mot de passe, mdp,
        contraseña, contrasena, contrasenya, clave, senha, palavra passe, parola, parolă,
        parola d'ordine, hasło, haslo, heslo, geslo, lozinka, jelszó, jelszo, lösenord,
        lösenordet, passordet, adgangskoden, parol, mima,
        losenord, passord, adgangskode, kodeord, salasana, parool, slaptažodis, lykilorð, şifre,
        sifre, şifresi, şifreniz, şifrem, parolası, kata sandi, kata laluan, sandi, mật khẩu,
        mat khau, nenosiri, secreto, segredo, segreto, geheim, пароль, пароля, парола, лозинка,
        секрет, кодовое слово, код доступа, código de acceso, código de acesso, code d'accès,
        codice di accesso, κωδικός, κωδικός πρόσβασης, συνθηματικό, סיסמה, סיסמא, كلمة المرور,
        كلمة السر, رمز عبور, گذرواژه, पासवर्ड, পাসওয়ার্ড, கடவுச்சொல், รหัสผ่าน, パスワード,
        ﾊﾟｽﾜｰﾄﾞ, パスコード, シークレット, 密码, 密碼, 口令, 비밀번호, 패스워드, 암호, 비번""",
    ),
    **_terms(
        Kind.PHRASE,
        """phrase secrète, phrase de passe, frase secreta, frase de contraseña, frase de paso,
        frase senha, passsatz, wachtwoordzin, парольная фраза, кодовая фраза, パスフレーズ,
        合言葉, 助记词""",
    ),
    **_terms(
        Kind.TOKEN,
        """schlüssel, schluessel, zugangsdaten, sleutel, clé, cle api, clé api, clé d'api,
        clé secrète, jeton, jeton d'accès, llave, chave, chiave, klucz, klíč, nyckel, anahtar,
        anahtarı, kunci, khóa, credenciales, credenciais, identifiants, ключ, токен, مفتاح,
        מפתח, トークン, apiキー, アクセスキー, シークレットキー, 秘密鍵, 認証キー, 密钥, 密鑰,
        秘钥, 私钥, 金鑰, 令牌, 凭证, 토큰, api 키, 비밀 키, 인증 키, 액세스 키, 시크릿,
        시크릿 키""",
    ),
    **_terms(
        Kind.DIGITS,
        """geheimzahl, пин, пин код, 暗証番号, 認証コード, カード番号, 验证码, 驗證碼, 卡号,
        인증번호""",
    ),
}
_ENGLISH = {
    **_terms(
        Kind.PASSWORD,
        """password, passwd, passcode, pass, pwd, pw, pswd, psw, pword, secret, psk, secretkey,
        secret key, secret key base, secret access key, pre shared key, preshared key, wpa key, wifi
        key, wifi code, key content, key material, auth salt, nonce salt, logged in salt,
        requirepass, masterauth, rootpw, bindpw, storepass, keypass, sshpass, dbpass, dbpw, dbpwd,
        userpass, userpwd, authpass, adminpass, passwords""",
    ),
    **_terms(
        Kind.PHRASE,
        """passphrase, pass phrase, mnemonic, seed phrase, recovery phrase, secret phrase,
        seed words, wallet seed, recovery words, backup phrase, security answer, secret answer""",
    ),
    **_terms(
        Kind.TOKEN,
        """token, apikey, credential, credentials, creds, jwt, bearer, pat, pepper, accesskey,
        privatekey, privkey, authkey, appkey, accountkey, masterkey, client key data,
        recovery code, recovery codes, backup code, backup codes, access code, auth code,
        authorization code, activation code, totp seed, otp seed, fa seed, mfa seed,
        api keys, api hash, instrumentation key, auth user info""",
    ),
    **_terms(
        Kind.DIGITS,
        """pin, pin code, pincode, otp, otp code, totp, cvv, cvc, security code, verification code,
        mfa code, fa code, one time code, time code, card number, cc number, card no, ssn""",
    ),
    **_terms(
        Kind.HINT,
        """key, keys, auth, session, session id, sessionid, phpsessid, jsessionid, sid, cookie,
        salt, hmac, secrets, tokens, password hash, license, licence, login""",
    ),
}
_COMPOUND = re.compile(r".*(password|passwd|passphrase|secret|token|apikey|secretkey|accesskey)")
_KEY_OWNERS = word_set(
    """access account admin api app application auth client consumer crypto decryption deploy
    developer enc encrypt encryption fernet functions hmac ingest integration jwt license licence
    master priv private product recovery root server service session shared sign signing storage
    subscription unseal webhook write aes activation"""
)
# Elsewhere "pat" is short for a pattern.
_PAT_ISSUERS = word_set("github gh gitlab git azure devops ado azdo cr ghcr docker my")
_NOT_SECRET = word_set(
    """public pub publishable site idempotency cache foreign partition sort object routing host
    page next prev continuation cursor pagination sync cancellation design color eos bos pad max
    min num total has is require use allow show hide first second single multi tests test
    recv existing dedup dedupe lookup row translation issue project metric primary gpg pgp
    render shadow forward backward socket websocket"""
)
# After the secret's own word, these leave a name meaning the secret itself.
_VARIANTS = word_set(
    """value val plain plaintext raw b base hex str string text prod production staging stage dev
    test live old new current previous backup primary secondary admin root db confirm confirmation
    local default encoded"""
)
_DESCRIPTORS = word_set(
    """id ids name names file path dir url uri endpoint type length len size count limit policy
    field label hint prefix header ref arn version expiry expires ttl timeout regex pattern env var
    format algorithm method mode fingerprint sha digest checksum thumbprint at error message
    project backend hashers rate placeholder selector provider store location address contract"""
)
_STEM = re.compile(
    "p(?:a(?:ss|t(?![a-z]))|w|s[wk]|hrase|in|epper)|se(?:cr|ss|ed|cur)|token|key|cred|auth"
    "|jwt|bearer|otp|api_?hash|cv[vc]|s(?:id|alt|sn)|"
    "co(?:de|okie)|hmac|mnemonic|licen|card|cc_n|login"
)
_NAME = re.compile(r"(?:[A-Za-z\d_]|[.-](?=[A-Za-z\d])){0,80}")
_SPACED = re.compile(
    r"(?i) (?:key|content|phrase|words|codes?|number|answer|seed|token|secret|password)\b"
)
_ABOUT_THE_SECRET = re.compile(r" (?:id|address|contract|count|name|file|type|policy|length)\b")
_PREVIOUS_WORD = re.compile(r" [A-Za-z]{2,14}")


_FOREIGN_KINDS = {term.replace(" ", ""): kind for term, kind in _TERMS.items()}
_FOREIGN = re.compile(any_of(_TERMS, space="[ _-]?"))


def find_labels(text: str, lowered: str) -> Iterator[Label]:
    """Names that may introduce a secret: the English ones in order, then the others."""
    position = 0
    while stem := _STEM.search(lowered, position):
        behind = text[max(0, stem.start() - 80) : stem.start()][::-1]
        start = stem.start() - _length(_NAME, behind, 0)
        end = position = stem.end() + _length(_NAME, text, stem.end())
        # "API key" and "recovery phrase" are one label.
        if _SPACED.match(text, end):
            end += _length(_SPACED, text, end)
        spaced = _length(_PREVIOUS_WORD, behind, stem.start() - start)
        kind = _kind(text[start - spaced : start], text[start:end])
        if _ABOUT_THE_SECRET.match(lowered, end):
            continue
        if not kind and end > position:
            end = position
            kind = _kind(text[start - spaced : start], text[start:end])
        if kind:
            yield Label(text[start:end], start, end, kind)
    for term in _FOREIGN.finditer(lowered):
        start, end = term.span()
        is_keyword = lowered.endswith(
            ("palabra ", "palabras ", "palavra-", "mot-", "mot "), 0, start
        )
        # Long terms end compounds, as in "Datenbankpasswort"; short ones occur by chance.
        is_chance = (
            len(term[0]) < 7
            and re.fullmatch("[A-Za-z][a-z]|[A-Z]{2}", text[max(0, start - 1) : start + 1])
            and start
        )
        if not (is_keyword or is_chance or text[end : end + 1].islower()):
            kind = _FOREIGN_KINDS[re.sub("[ _-]", "", term[0])]
            end += _length(_NAME, text, end)
            yield Label(text[start:end], start, end, kind)


def _length(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() - position if match else 0


@lru_cache(maxsize=4096)
def _kind(previous_word: str, name: str) -> Kind | None:
    words = [word for word in words_of(name) if not word.isdigit()]
    if "public" in words and "token" in words and not name.isupper():
        return None
    before = words_of(previous_word)
    for end in range(len(words), 0, -1):
        kind = _kind_of_ending([*before, *words[:end]], is_shouted=name.isupper())
        if kind:
            after = words[end:]
            if all(word in _VARIANTS for word in after):
                return kind
            if after[-1] in _DESCRIPTORS:
                return Kind.HINT if words[-2:] == ["secret", "id"] else None
            if words[end - 1] in ("pass", "pw") and not name.isupper():
                return None
            if kind >= Kind.PASSWORD and name.isupper():
                return Kind.TOKEN
            return Kind.HINT if kind >= Kind.TOKEN else None
    return None


def _kind_of_ending(words: list[str], *, is_shouted: bool) -> Kind | None:
    for size in (3, 2):
        if kind := _ENGLISH.get(" ".join(words[-size:])) if len(words) >= size else None:
            return kind
    owner, last = ["", *words][-2:]
    compound = _COMPOUND.fullmatch(last)
    kind = _ENGLISH.get(compound[1] if compound else last)
    if last == "key" and owner in _KEY_OWNERS:
        return Kind.TOKEN
    if last == "pat" and not (owner in _PAT_ISSUERS or (is_shouted and not owner)):
        return Kind.HINT
    if last == "auth" and owner and is_shouted:
        return Kind.TOKEN
    if owner in _NOT_SECRET and last in ("key", "keys", "token", "tokens", "pass", "secret"):
        is_doubtful = owner in ("primary", "routing") or (
            is_shouted and owner in ("project", "sync", "host")
        )
        return Kind.HINT if is_doubtful else None
    return kind
