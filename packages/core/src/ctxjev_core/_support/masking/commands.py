"""Passwords known by their position: after a program's own flag, in a call, in a file's row."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from .messages import is_message
from .prose import unmistakable
from .values import Span, any_of, is_stand_in

_LITERAL = r"""(?:\\?"(?P<double>[^"\n]{1,300}?)\\?"|'(?P<single>[^'\n]{1,300})')"""
_WORD = rf"""(?:{_LITERAL}|(?P<bare>[^\s"'`<|&;-][^\s"'`]{{2,300}}))"""
_REST = r"""(?P<bare>[^\s"'`]{3,300})"""
_ARGUMENT = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,60})"""
_OPTIONS = r"""(?=[\s."'])(?:[^\n|;&]|\\\n){0,200}?(?:(?<=\s)|(?<=[\s,]["']))"""
# What separates a flag from its value, in a shell or in a list of arguments.
_THEN = r"""(?:[ =]|["'], ?)"""
_USER = r"""[^\s:"'%]{0,100}"""
_USER_AND_PASSWORD = (
    rf"""(?:"{_USER}:(?P<double>[^"\n]{{1,300}})"|'{_USER}:(?P<single>[^'\n]{{1,300}})'"""
    rf"""|{_USER}:(?!//)["']?{_REST})"""
)
_READS_A_SECRET = (
    r"(?:(?:password-|passwd --)stdin|sudo -k?S|--with-token|secrets? (?:create|set|put)|kinit"
    r"|passphrase-fd|cryptsetup)"
)

# Lower-case cues, and what follows one of them. Long flags are found by their names instead.
_RULES = {
    "mysql,mariadb,7z,rar": rf"\w{{0,8}}(?:-dump)?{_OPTIONS}-h?p{_WORD}",
    "sshpass,useradd,usermod,twine, login,mongo,cypher-shell,cqlsh,rabbitmqadmin,couchbase-cli,"
    "beeline,winrm,psexec,-keychain": rf"\w{{0,8}}{_OPTIONS}-p{_THEN}?{_WORD}",
    "security import,sqlcmd,bcp,isql,osql,ipmitool,zip,"
    "mosquitto_": rf"\w{{0,3}}{_OPTIONS}-P{_THEN}?{_WORD}",
    "redis-cli,valkey-cli": rf"{_OPTIONS}-a{_THEN}{_WORD}",
    "ldap,add-generic-,add-internet-": rf"\w{{3,8}}{_OPTIONS}-w ?{_WORD}",
    "openssl": rf"{_OPTIONS}-[kK] {_WORD}",
    "ssh-keygen": rf"{_OPTIONS}-[NP] {_WORD}",
    "snmp": rf"(?:\w{{3,8}}{_OPTIONS}-[cAX]|-server community) (?!public|private){_WORD}",
    "snmpwalk,snmpget,snmpset": rf"{_OPTIONS}-X {_WORD}",
    "xfreerdp,signtool": rf"{_OPTIONS}/p[: ]{_WORD}",
    "curl,http ,etcdctl,skopeo,podman": rf" ?(?:{_OPTIONS})?(?:-[a-zA-Z]{{0,4}}[uUa] ?"
    rf"|--(?:proxy-user|user|auth|\w{{0,4}}-?creds)[ =]){_USER_AND_PASSWORD}",
    "curl": rf"""{_OPTIONS}(?:-u|--user) ["']?(?P<bare>[\w-]{{20,300}}):(?![^\s"'])""",
    "jwt.sign(,jwt.verify(,jwt.encode(,jwt.decode(,createhmac(": r"(?:\{[^\n]{0,200}?\}"
    rf"|{_ARGUMENT}), ?{_LITERAL}",
    "hmac.new(,fernet(,secretkeyspec(,symmetricsecuritykey(,"
    "signedstring(,hmac256(,hmac512(,aes.new(,"
    "passwordencoder().encode(,passwordencoder.encode(": rf"(?:b|[\w.\[\]]{{1,40}}\()?{_LITERAL}",
    "pragma key,pgp_sym_encrypt(,aes.encrypt(,aes.decrypt(,cookieparser(,signwith(": (
        rf"(?: ?= ?|{_ARGUMENT}, ?)?{_LITERAL}(?=[);]|$)"
    ),
    "hashpw(,hashsync(,bcrypt.hash(,password_hash(,hashpassword(,hash_password(,make_password(": (
        rf"b?{_LITERAL}"
    ),
    "hash_hmac(": rf"(?:{_ARGUMENT}, ?){{2}}{_LITERAL}",
    "_userpwd": rf", ?{_USER_AND_PASSWORD}",
    "user ,username ": r"[\w.@-]{2,60}, (?:password|pass|pw) (?P<bare>[a-z]{7,40}(?<!ed)(?=\.?$))",
    ".auth(": rf"{_LITERAL}(?=\))",
    ".load(,keystore(": rf"(?:{_ARGUMENT}, ?)?{_LITERAL}(?=\.toCharArray)",
    "wifi:": r"(?:[TS]:[^;\n]{0,40};){1,2}P:(?P<bare>[^;\n]{4,63})",
    "put-parameter": rf"{_OPTIONS}SecureString{_OPTIONS}--value[ =]{_WORD}",
    "smbclient,rpcclient": rf"""{_OPTIONS}-U ?["']?{_USER}%["']?{_REST}""",
    "lftp": rf"{_OPTIONS}-u [\w.@-]{{1,60}},{_WORD}",
    "htpasswd": rf"(?: -\w+){{0,3}} -\w*b\w*(?: -\w+){{0,3}} "
    rf"(?:\S{{0,99}}[./]\S{{0,99}} )?\w{{1,60}} {_WORD}",
    "net use": rf"(?:r [\w.-]{{1,60}}|{_OPTIONS}/user:\S{{1,80}}) (?!/){_WORD}",
    "ctl add_user,ctl change_password,cf auth,wpa_passphrase": rf" \S{{1,60}} {_WORD}",
    "mysqladmin": rf"{_OPTIONS}password {_WORD}",
    "mc alias set": rf"(?: \S{{1,100}}){{3}} {_WORD}",
    "vault login,unseal": r" (?P<bare>[\w.+/]{20,300}=?)",
    "secret set": rf"{_OPTIONS}(?:--body|-b|--value)[ =]{_WORD}",
    "isakmp key ,-server key ": rf"(?:[067] )?{_WORD}",
    "sudo -s": rf"[^\n<]{{0,100}}<<< ?{_WORD}",
    "wallet(,.from_key(,privatekeytoaccount(": rf"(?=.0x|.[\da-f]{{64}}){_LITERAL}",
    " pass:,'pass:,\"pass:": r"""(?P<bare>[^\s"']{3,300})""",
    "sqlplus,expdp,impdp,oracle:thin,oracle.connect": r"(?: -\w)?(?:[ :]|\(.)\w{1,40}/"
    r"(?P<bare>\S{3,100}(?=@)|[^\s@]{3,100})",
    "echo ,printf ": rf"""(?:-n |['"]?%s['"]? )?{_WORD} ?\|[^\n|;&]{{0,150}}?{_READS_A_SECRET}""",
    "printf ,echo -e ": r"""["'](?P<bare>[^\s"'%]{4,200})\\n["']"""
    r" ?\| ?(?:sudo )?\w{0,3}passwd",
    "echo ": r"""["']?[\w.-]{1,40}:(?P<bare>[^\n]{1,200}?)["']? ?"""
    r"""\| ?(?:sudo )?(?:chpasswd|base64)""",
    "-securestring": rf"(?i:(?: -String| -AsPlainText| -Force){{0,3}}) {_LITERAL}",
    "identified ": rf"(?:(?i:(?:with \w{{1,40}} )?(?:by|as) (?:password )?){_LITERAL}"
    r"|BY (?!PASSWORD|RANDOM)(?P<bare>\w[^\s;]{3,100}))",
    "auth ": r"(?<=AUTH )(?<![\w-].{5})(?:PLAIN |[a-z]{1,30} )?(?=\S{0,99}\d)(?P<bare>\S{6,300})",
    "setuser ": r"[^\n>]{1,100}>(?P<bare>\S{3,200})",
    "basicauth(,digestauth(,basic_auth(,.auth(,auth=,auth =,auth: ,authenticate(,authentication(,"
    "authenticationtoken(,credential(,credentials(,.login(,"
    "_login(,mysqli(,getconnection(,_connect(,"
    "wifi.begin(,new pdo(,sequelize(,plainauth(,bind_s(,"
    "basic(": rf"(?: ?[(\[]|(?<=\())(?:{_ARGUMENT},\s{{0,20}}){{1,2}}"
    rf"{_LITERAL}(?=[)\]]|\.toChar|, ?\{{|, ?['\"][\w.]{{1,40}}['\"]\))",
    "password": rf"""[\]'")]{{1,5}}(?:\.(?:fill|type|send_?[kK]eys)\(|(?<=\]['"]), ?){_LITERAL}""",
    "login: ,login is ,credentials: ,credentials are ,creds: ,creds are ,"
    "creds — ": r"[\w.@-]{2,60} ?[/:] ?"
    r"(?=\S{0,40}[\d!#@])(?P<bare>[^\s/]{6,100})(?!\S)",
    # A row of .pgpass.
    ":543,:643,:*": r"""\d?:[\w*-]{1,60}:[\w*.@-]{1,60}:(?P<bare>[^\s"']{3,200})""",
}
# Places that hold other things too, so that the value must look like a password.
_GUESSES = {
    " -u , --user , --username , -au , -xu ": rf"\S{{1,60}}{_OPTIONS}-[ax]?[pP] {_WORD}",
    " pw ,passwd , unlock,--encrypt,http-basic.": rf"(?:\S{{0,60}} ){{0,4}}?{_WORD}(?= \d+ |$|\n)",
    "connect(,connection(,superuser(,create_user(,creds = (,credentials = (,signin(,sign_in(": (
        rf"(?:{_ARGUMENT}, ?){{1,3}}{_LITERAL}"
    ),
    "btoa(,buffer.from(,b64encode(,getbytes(,auth ,-auth=,users=,login ,account: ,credentials ": (
        r"""b?["']?[\w.@-]{2,60}(?::| / |/)(?P<bare>[^\s"',]{6,100})"""
    ),
    "user ,user: ,username ,username: ,login: ,u: ": (
        rf"[\w.@-]{{2,60}},? (?:/|using|(?i:pass|p):?) {_WORD}"
    ),
    "in as ,login as ,in with ": rf"\S{{2,60}} (?:with|using|and|/) {_WORD}",
    "net use ": r"(?:\w: )?\S{3,100} (?P<bare>\S{6,100})",
    "&p=": r"""(?P<bare>[^\s"'&]{6,100})""",
    '"admin": ,"root": ,\'admin\': ': _LITERAL,
}
_CUES = [
    (cue, rule, rules is _GUESSES)
    for rules in (_RULES, _GUESSES)
    for cues, rule in rules.items()
    for cue in cues.split(",")
]
_ANY_CUE = re.compile(any_of(cue for cue, _, _ in _CUES))
_PORT_OR_OWNER = re.compile(r"\d{1,5}(?::\d{1,5})?")
# Most texts have few cues, and most rules are never needed.
_compiled = cache(re.compile)


def find(text: str, lowered: str) -> Iterator[Span]:
    position = 0
    while seen := _ANY_CUE.search(lowered, position):
        position = seen.start() + 1
        for cue, rule, is_guess in _rules_for(seen[0]):
            if match := _compiled(rule).match(text, seen.start() + len(cue)):
                start, end = match.span(match.lastgroup or 0)
                if _is_password(text[start:end]) and (
                    not is_guess or unmistakable(text, start, end)
                ):
                    yield start, end


@cache
def _rules_for(longest_cue: str) -> list[tuple[str, str, bool]]:
    return [entry for entry in _CUES if longest_cue.startswith(entry[0])]


def _is_password(value: str) -> bool:
    is_prompt = " " in value and is_message(value)
    return not (is_prompt or is_stand_in(value) or _PORT_OR_OWNER.fullmatch(value))
