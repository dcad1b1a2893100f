"""What a shell command does, as far as a glance at it tells."""

from __future__ import annotations

import re

NAMES_RUNNER = re.compile(
    r"\b(?:pytest|unittest|vitest|jest|mocha|rspec|phpunit|ctest|tox|nox|tsc|mypy|pyright|eslint"
    r"|golangci-lint|ruff check|playwright test|biome (?:check|lint)"
    r"|(?:go|cargo|make|mise|just|npm|pnpm|yarn|bun|deno|dotnet|swift|mix|mvn|gradlew?|bazel)"
    r"(?: -\S+(?: [^-\s]\S*)??){0,2}(?: run)?"
    r" (?:test|build|lint|vet|check|typecheck|clippy|verify))"
)
_RUNNER = re.compile(rf"{NAMES_RUNNER.pattern}(?![\w.-])")
# These take a runner's name as a path or a message, and run nothing.
_ONLY_MENTIONS = ("git ", "gh ", "rm ", "mv ", "cp ", "echo ", "printf ", "cat ", "sed ")

_QUOTED = r"""'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*\""""
_DOCUMENT = re.compile(r"(?s)(<<-? ?['\"]?(\w+)['\"]?[^\n]*)\n.*?(?:\n\s*\2\b|\Z)")
_SIMPLE = re.compile(rf"""(?s)(?:[^'"&|;\n\\>]+|{_QUOTED}|\\.|>&?|&>|['"])+""")
_LEAD_IN = re.compile(
    r"(?:[\s({!]+|(?:do|then|else|elif|if|while|until|time|rtk|sudo|env|timeout \S+) "
    rf"|\w+=\"?\$\(|\w+=(?:{_QUOTED}|[^\s'\"])*(?: |$))*"
)
_READS = re.compile(
    r"(?:cat|nl|head|tail|bat|less|rg|[ef]?grep|ag|fd|ls|dir|tree|pwd|cd|pushd|popd|echo|printf|wc"
    r"|sort|uniq|cut|tr|jq|diff|cmp|stat|file|d[uf]|which|type|command -v|whoami|date|uname|ps"
    r"|printenv|pgrep|lsof|sleep|true|false|test|basename|dirname|realpath|readlink|column|xxd|od"
    r"|strings|base64|sha\d+sum|seq|export|set|for|done|fi|else|exit|\[+|[)}]+|#\S*"
    r"|(?:Get|Select|Where|Sort|Format|Measure|Test)-\w+|Write-(?:Host|Output)|Out-(?:Null|String)"
    r"|(?:sed|yq|awk)(?!.* (?:-[a-zA-Z]*i|--in-place)|.*system\()|find(?!.* -(?:delete|exec))"
    r"|xargs(?: -\S+)* (?:cat|grep|rg|wc|ls|head)"
    r"|curl(?!.* (?:-[a-zA-Z]*[XdFToO]|--(?:data|form|json|request|upload|output)))"
    r"|git(?: -[Cc] \S+| --no-pager)* (?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|merge-base"
    r"|describe|check-ignore|cat-file|shortlog|reflog|(?:stash|worktree) list|config --(?:get|list)"
    r"|remote (?:-v|get-url|show)|(?:branch|tag)(?: -[arvl]+| --show-current)*(?= *$| [0-9]>))"
    r"|gh \w+ (?:view|list|diff|checks|status|watch)|gh search"
    r"|gh api (?:graphql(?!(?s:.*)mutation)|(?!.*(?:-[XfF] |--method|--input|--(?:raw-)?field))\S+)"
    r"|(?:kubectl|docker|helm)(?: -\S+(?: \S+)??)* (?:get|describe|logs|top|ps|images|inspect|list)"
    r"|(?:[\w./-]+ ){1,3}--(?:help|version))(?:\s|$)"
)
_REDIRECTION = re.compile(r">>? ?(?![&>]|/dev/|\$null)\S")
_SUBSTITUTION = re.compile(r"\$\(([^()]*)")
_QUOTES = re.compile(_QUOTED, re.DOTALL)
_VIEWER = re.compile(r"(?:cat|nl|head|tail|bat|Get-Content|sed -n \S+) ([^<>]+)")
_FIRST_LINE = re.compile(
    r"sed -n ['\"]?([0-9]{1,9}),(?:[0-9]+|\$)p['\"]? \S+|tail -n ?\+([0-9]{1,9}) \S+"
    r"|head(?: -n)?(?: -?[0-9]+)? [^-\s]\S*"
)
_FILE = re.compile(r"[\w~/.][^\s'\"]*")
_NAMED_FILE = re.compile(r"[\w~./-]*\w\.[A-Za-z]\w{0,5}\b")
_OVERWRITE = re.compile(r"\bcat (?:<<-? ?\S+ )?> ?['\"]?([\w~./-]+)['\"]?(?: <<|\n)")
_WRITE = re.compile(r"(?:>>? ?|^tee (?:-a )?)['\"]?((?!/dev/)[\w~./-]{1,300}\.\w+)")
_IN_PLACE = re.compile(r"(?:sed|perl|yq)\b.* (?:-[a-zA-Z]*i|--in-place)")
_RUNS_SCRIPT = re.compile(
    r"(?:uv run |npx )?(?:python[0-9.]*|node|tsx|ruby|bash|sh) \S+\.\w+|\./\S+"
)
_REWRITES = re.compile(
    r"git(?: -C \S+)? (?:checkout(?! -[bB] \S+ *$)|switch(?! -c \S+ *$)|pull|merge|rebase|reset"
    r"|restore|revert|stash|apply|am|cherry-pick)\b|gh pr checkout|patch\b|(?:sed|perl)\b"
    r"|(?!.*--check)(?:.*\b(?:fmt|gofmt|rustfmt|format|black|isort|codemod)\b|.* --(?:fix|write))"
    rf"|{_RUNS_SCRIPT.pattern}"
    r"|(?:find|xargs)\b.* (?:sed|perl)\b"
)
_INLINE_SCRIPT = re.compile(r"(?:uv run )?(?:python[0-9.]*|node|ruby|perl) (?:-[ce]?\s|<<)")
_SEARCHERS = ("rg ", "grep ", "git grep ", "find ", "ls", "fd ", "tree")
_SCANNED_CHARS = 2000


class Command:
    """A command line, divided into the simple commands that it runs."""

    def __init__(self, text: str) -> None:
        self.text = text
        bare = _DOCUMENT.sub(r"\1", text) if "<<" in text else text
        if len(bare) > 2 * _SCANNED_CHARS:  # the middle of a long command is data
            bare = f"{bare[:_SCANNED_CHARS]}\n{bare[-_SCANNED_CHARS:]}"
        found = _SIMPLE.findall(bare) + (_SUBSTITUTION.findall(bare) if "$(" in bare else [])
        self.steps: list[str] = list(filter(None, map(_without_lead_in, found)))
        self.acting = [step for step in self.steps if not _only_reads(step)]
        """The steps that are not known only to read."""

    @property
    def runner(self) -> str:
        """The test, build or lint that it runs, if any."""
        steps = (step for step in self.acting if not step.startswith(_ONLY_MENTIONS))
        return next((found[0] for found in map(_RUNNER.search, steps) if found), "")

    @property
    def searches(self) -> bool:
        return self._opening().startswith(_SEARCHERS)

    @property
    def folder(self) -> str:
        """Where it goes first, if anywhere."""
        moves = self.steps and self.steps[0].startswith("cd ")
        return self.steps[0][3:].strip("'\" ") if moves else ""

    @property
    def first_line(self) -> int:
        """If all that it prints is one range of one file, the number of that range's first line."""
        found = len(self.steps) == 1 + bool(self.folder) and _FIRST_LINE.fullmatch(self.steps[-1])
        return int(found[1] or found[2] or 1) if found else 0

    @property
    def may_rewrite_files(self) -> bool:
        """Whether it can change files that it does not name, as a formatter or a script can."""
        unnamed = (step for step in self.acting if not (_IN_PLACE.match(step) and _files_in(step)))
        return any(
            _REWRITES.match(step) or (_INLINE_SCRIPT.match(step) and "write" in self.text)
            for step in unnamed
        )

    @property
    def rewriting_text(self) -> str:
        """What its scripts and in-place editors are given, without the programs' own names."""
        steps = (step for step in self.acting if _IN_PLACE.match(step) or _RUNS_SCRIPT.match(step))
        return " ".join(step.split(None, 2)[-1] for step in steps)

    def files_shown(self) -> tuple[str, ...]:
        viewers = filter(None, map(_VIEWER.match, self.steps))
        words = (word.strip("'\"") for found in viewers for word in found[1].split())
        return tuple(word for word in words if _FILE.fullmatch(word) and not word.isdigit())

    def files_written(self) -> tuple[str, ...]:
        files: list[str] = []
        for step in self.acting:
            if _IN_PLACE.match(step):
                files += _files_in(step)
            elif step.startswith(("cat ", "echo ", "printf ", "tee ")):
                files += _WRITE.findall(step)
        return tuple(dict.fromkeys(files))

    def files_overwritten(self) -> list[str]:
        """Those whose whole new text is a document within the command."""
        return _OVERWRITE.findall(self.text)

    def files_named(self) -> list[str]:
        return _NAMED_FILE.findall(self.text[: 2 * _SCANNED_CHARS])

    def _opening(self) -> str:
        return next((step for step in self.steps if not step.startswith(("cd ", "echo "))), "")


def _without_lead_in(step: str) -> str:
    found = _LEAD_IN.match(step)
    return step[found.end() if found else 0 :].strip()


def _only_reads(step: str) -> bool:
    redirects = ">" in step and _REDIRECTION.search(_QUOTES.sub("q", step))
    return not redirects and bool(_READS.match(step))


def _files_in(step: str) -> list[str]:
    """The files that an in-place editor is given, which come after its script."""
    words = (word.strip("'\"") for word in reversed(step.split()))
    files = []
    for word in words:
        if not _NAMED_FILE.fullmatch(word):
            break
        files.append(word)
    return files
