"""The simple commands that are known only to read."""

from __future__ import annotations

import re

from ctxjev_core._understand.shell_steps import QUOTED

_READERS = re.compile(
    r"(?:cat|nl|head|tail|bat|less|rg|[ef]?grep|ag|fd|ls|dir|tree|pwd|cd|pushd|popd|echo|printf|wc"
    r"|sort|uniq|cut|tr|jq|diff|cmp|stat|file|d[uf]|which|type|command -v|whoami|date|uname|ps"
    r"|printenv|pgrep|lsof|sleep|true|false|test|basename|dirname|realpath|readlink|column|xxd|od"
    r"|strings|base64|sha\d+sum|seq|export|read|set|for|done|fi|else|exit|\[+|[)}]+|sed|yq|awk|find|curl"
    r"|(?:Get|Select|Where|Sort|Measure|Test)-\w+|Format-(?:Table|List|Wide)"
    r"|Write-(?:Host|Output)|Out-(?:Null|String)|xargs(?: -\S+)* (?:cat|grep|rg|wc|ls|head)"
    r"|git(?: -[Cc] \S+| --no-pager)* (?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|merge-base"
    r"|describe|check-ignore|cat-file|shortlog|reflog|(?:stash|worktree) list|config --(?:get|list)"
    r"|remote (?:-v|get-url|show)|(?:branch|tag)(?: -[arvl]+| --show-current)*(?= *$| [0-9]>))"
    r"|gh \w+ (?:view|list|diff|checks|status|watch)|gh search|gh api|go (?:list|doc|version)"
    r"|(?:kubectl|docker|helm)(?: -\S+=\S+| -[^\s=]+ \S+)*"
    r" (?:get|describe|logs|top|ps|images|inspect|list)"
    r"|(?:[\w./-]+ ){1,3}--(?:help|version)(?= *$| [0-9]>))(?:\s|$)"
)
_IN_PLACE = r"\s(?:-[a-zA-Z]*i|--in-?place)"
# By program, what makes it do more than read.
_WRITING = {
    program: re.compile(pattern)
    for programs, pattern in {
        "sed": rf"""{_IN_PLACE}|(?:[/;0-9$]g?|['"])[we](?: \S|['"])""",
        "yq": _IN_PLACE,
        "awk": rf"""{_IN_PLACE}|system\(|\bprintf?\b[^;}}]{{0,200}}[>|] ?["$a-z]""",
        "find": r"\s-(?:delete|exec|ok|fprint|fls)",
        "fd": r"\s(?:-[a-zA-Z]*[xX]\b|--exec)",
        "sort tree base64": r"\s(?:-[a-zA-Z]*o|--output)",
        "uniq xxd": r"\s[^-\s0-9]\S*\s+[^-\s0-9<]",
        "date": r"\s(?:-s|--set)",
        "curl": r"\s(?:-[a-zA-Z]*[XdFToOK]|--(?:data|form|json|request|upload|output|config))",
        "git": r"\s(?:--output|reflog (?:expire|delete))",
        "gh": r"(?s)^gh api (?:graphql.*mutation|(?!graphql)(?:.*\s)?"
        r"(?:-[XfF]|--(?:method|input|raw-|field)))",
        "Where-Object Select-Object": r"[{;] ?(?!Get-|Test-)[A-Z]\w+-[A-Z]",
    }.items()
    for program in programs.split()
}
_REDIRECTION = re.compile(r">(?:[>|]|&(?![0-9-]))? ?(?![&>|]|/dev/(?:null|std)|\$null)\S")
# These change nothing, but are run for their outcome, which has to leave a trace as a test's does.
_VERIFIES = re.compile(r"git .*diff.* --(?:check|exit-code)\b")
_QUOTES = re.compile(QUOTED, re.DOTALL)


def only_reads(step: str) -> bool:
    if ">" in step and _REDIRECTION.search(_QUOTES.sub("q", step)):
        return False
    if not _READERS.match(step) or _VERIFIES.match(step):
        return False
    writing = _WRITING.get(step.split(None, 1)[0])
    return not (writing and writing.search(step))
