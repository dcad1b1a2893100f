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
_PROGRAM = r"(?:^|[\n;&|(]) {0,9}"
# These take a runner's name as a pattern, a path or a message, and run nothing.
_ONLY_MENTIONS = re.compile(
    rf"{_PROGRAM}(?:cat|nl|sed|head|tail|rg|grep|find|ls|which|echo|printf|git|gh|rm|mv|cp|wc) "
    r"""(?:'[^']*'|"[^"]*"|[^'"&|;\n])*"""
)
_VIEWER = re.compile(rf"{_PROGRAM}(?:rtk )?(?:cat|nl|head|tail|bat|sed -n \S+) ([^\n|;&<>]+)")
_FILE = re.compile(r"[\w~/.][^\s'\"]*")
_OVERWRITE = re.compile(r"\bcat (?:<<-? ?\S+ )?> ?['\"]?([\w~./-]+)['\"]?(?: <<|\n)")
_WRITE = re.compile(
    r"(?:\b(?:cat|echo|printf)\b[^\n|;&>]{0,200}>>? ?|\btee (?:-a )?"
    r"|\b(?:sed -i|perl -\w*i)\S* (?:-e )?(?:'[^']{0,2000}'|\"[^\"]{0,2000}\"|\S{1,500}) )"
    r"['\"]?((?!/dev/)[\w~./-]{1,300}\.\w+)"
)
_SEARCH = re.compile(r"(?:^|&& )(?:rg|grep|git grep|find|ls|fd|tree)\b")
_SCANNED_CHARS = 2000


def ends_of(command: str) -> str:
    """The middle of a long command is a document or a script."""
    if len(command) <= 2 * _SCANNED_CHARS:
        return command
    return f"{command[:_SCANNED_CHARS]}\n{command[-_SCANNED_CHARS:]}"


def runner_of(command: str) -> str:
    """The test, build or lint that it runs, if any."""
    found = NAMES_RUNNER.search(command) and _RUNNER.search(_ONLY_MENTIONS.sub(";", command))
    return found[0] if found else ""


def files_shown(command: str) -> tuple[str, ...]:
    words = (word.strip("'\"") for given in _VIEWER.findall(command) for word in given.split())
    return tuple(word for word in words if _FILE.fullmatch(word) and not word.isdigit())


def files_written(command: str) -> list[str]:
    return _WRITE.findall(command)


def files_overwritten(command: str) -> list[str]:
    """Those whose whole new text is a document within the command."""
    return _OVERWRITE.findall(command)


def searches(command: str) -> bool:
    return bool(_SEARCH.search(command))
