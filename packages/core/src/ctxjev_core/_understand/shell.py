"""What a shell command does, as far as a glance at it tells."""

from __future__ import annotations

import re

from ctxjev_core._understand.line_ranges import first_line_printed
from ctxjev_core._understand.shell_reads import only_reads
from ctxjev_core._understand.shell_steps import SCANNED_CHARS, steps_of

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

_VIEWER = re.compile(r"(?:cat|nl|head|tail|bat|Get-Content|sed -n \S+) ([^<>]+)")
_FILE = re.compile(r"[\w~/.][^\s'\"]*")
NAMED_FILE = re.compile(r"(?<![\w~./-])[\w~./-]*(?:\w\.[A-Za-z]\w{0,5}|[A-Z][a-z]{2,9}file)\b")
_OVERWRITE = re.compile(
    r"\b(?:cat (?:<<-? ?\S{1,60} )?> ?|tee (?!-))['\"]?([\w~./-]{1,300})['\"]?(?: <<|\n)"
)
_PHRASE = re.compile(r"""'[^']*'|"[^"]*\"""")
_REDIRECTED = re.compile(r"(?<![>0-9])> ?([\w~./-]{1,300}\.\w+)")
_WRITE = re.compile(r"(?:>>? ?|^tee (?:-a )?)['\"]?((?!/dev/)[\w~./][\w~./-]{0,300})")
_IN_PLACE = re.compile(r"(?:sed|perl|yq)\b.* (?:-[a-zA-Z]*i|--in-place)")
_RUNS_SCRIPT = re.compile(
    r"(?:uv run |npx )?(?:python[0-9.]*|node|tsx|ruby|bash|sh) \S+\.\w+|\./\S+"
)
_REWRITES = re.compile(
    r"git(?: -C \S+)? (?:checkout(?! -[bB] \S+ *$)|switch(?! -c \S+ *$)|pull|merge|rebase|reset"
    r"|restore|revert|stash|apply|am|cherry-pick)\b|gh pr checkout|patch\b|(?:sed|perl)\b"
    r"|(?!.*--check)(?:(?:.*[ :])?(?:fmt|gofmt|rustfmt|format|black|isort|codemod)\b"
    r"|.*(?: --|:)(?:fix|write)\b)"
    r"|(?:uv run )?python[0-9.]* -m (?!pytest|unittest|json|pip|http|venv|mypy|ruff|py_compile)"
    rf"|{_RUNS_SCRIPT.pattern}"
    r"|(?:find|xargs)\b.* (?:sed|perl)\b"
)
_INLINE_SCRIPT = re.compile(r"(?:uv run )?(?:python[0-9.]*|node|ruby|perl) (?:-[ce]?\s|<<)")
_SEARCHERS = ("rg ", "grep ", "git grep ", "find ", "ls", "fd ", "tree")


class Command:
    """A command line, divided into the simple commands that it runs."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.steps = steps_of(text)
        self.acting = [step for step in self.steps if not only_reads(step)]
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
        return first_line_printed(self.text)

    @property
    def may_rewrite_files(self) -> bool:
        """Whether it can change files that it does not name, as a formatter or a script can."""
        unnamed = (step for step in self.acting if not (_IN_PLACE.match(step) and _files_in(step)))
        return any(
            _REWRITES.match(_without_phrases(step))
            or (_INLINE_SCRIPT.match(step) and "write" in self.text)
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
                files += _WRITE.findall(_without_phrases(step))
        return tuple(dict.fromkeys(files))

    def files_overwritten(self) -> list[str]:
        """Those whose whole new text is a document within the command."""
        return _OVERWRITE.findall(self.text)

    def files_replaced(self) -> list[str]:
        """Those that it copies, moves or redirects over, with a text that it does not show."""
        files = []
        for step in self.acting:
            if step.startswith(("cp ", "mv ", "git mv ")):
                files += _files_in(step)[:1]
            elif ">" in step and " <<" not in step:
                files += _REDIRECTED.findall(_without_phrases(step))
        return files

    def files_removed(self) -> list[str]:
        removers = ("rm ", "git rm ", "mv ", "git mv ")
        return [
            file for step in self.acting if step.startswith(removers) for file in _files_in(step)
        ]

    def files_named(self) -> list[str]:
        return NAMED_FILE.findall(self.text[: 2 * SCANNED_CHARS])

    def _opening(self) -> str:
        return next((step for step in self.steps if not step.startswith(("cd ", "echo "))), "")


def _without_phrases(step: str) -> str:
    """Quoted words are a message or a script, while a quoted word may be a path."""
    return _PHRASE.sub(lambda quoted: "q" if " " in quoted[0] else quoted[0], step)


def _files_in(step: str) -> list[str]:
    """The files that end a step, the last first."""
    words = (word.strip("'\"") for word in reversed(step.split()))
    files = []
    for word in words:
        if not NAMED_FILE.fullmatch(word):
            break
        files.append(word)
    return files
