"""Rule 6 for code: whole definitions, and line numbers that the file and recall agree with."""

import json
import re

import pytest

from ctxjev_core.archive import Archive, cut_ids_in
from tests.compact.excerpts import GAP, every_scorer, excerpts, nearest_above, passes
from tests.histories import Tool, bash, read

FILE = [f"value_{n} = compute({n}, limit={n * 7})" for n in range(1, 601)]
CODEX = (
    "Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 0\nOriginal token count: 9\n"
)
VIEWS = {
    "sed -n '201,400p' a.py": FILE[200:400],
    'sed -n "201,$ p" a.py': FILE[200:],
    "sed -n -e 201,+199p 'my app/a.py'": FILE[200:400],
    "cd src && sed -n 201,400p a.py 2>/dev/null": FILE[200:400],
    "cat a.py | sed -n '201,400p'": FILE[200:400],
    "sed -n '201,400p' a.py | head -150": FILE[200:350],
    "head -n 400 a.py | tail -n +201": FILE[200:400],
    "head -200 a.py": FILE[:200],
    "tail -n +401 a.py": FILE[400:],
    "nl -ba a.py | sed -n '201,400p'": [f"{n + 1:6}\t{FILE[n]}" for n in range(200, 400)],
}
HARNESSES = {
    "bare": bash,
    "Codex": lambda cmd, text: Tool("exec_command", {"cmd": cmd}, f"{CODEX}Output:\n{text}"),
    "Codex's shell": lambda cmd, text: Tool(
        "shell",
        {"command": ["bash", "-lc", cmd]},
        f"Exit code: 0\nWall time: 0 seconds\nOutput:\n{text}",
    ),
    "code mode": lambda cmd, text: Tool(
        "exec",
        f"const r = await tools.exec_command({{cmd: {json.dumps(cmd)}}});\ntext(r.output);",
        f"Script completed\nWall time 0.1 seconds\nOutput:\n\n{text}",
    ),
}


def numbered_lines(excerpt):
    """Each line with the number that the marks above it give, or `None`."""
    number = None
    for line in excerpt.split("\n"):
        if GAP.fullmatch(line):
            number = int(line.split()[-1][:-1]) if "line" in line else None
        elif line.startswith("value_"):
            yield number, line
            number = number and number + 1


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize("command", VIEWS)
def test_marks_give_the_files_line_numbers_and_recall_agrees(command, harness):
    tool, archive = HARNESSES[harness](command, "\n".join(VIEWS[command])), Archive()

    for output, result in passes(tool, scorer="recency"):
        archive.store(result.cuts.values())
        shown = list(numbered_lines(output))
        assert shown
        assert all(number and FILE[number - 1] == line for number, line in shown), output
        (cut_id,), (number, line) = cut_ids_in(output), shown[-1]
        assert line in archive.page(cut_id, lines=f"{number}:{number}")


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("tail -200 a.py", FILE[400:]),
        ("sed -n '1,90p;301,400p' a.py", FILE[:90] + FILE[300:400]),
        ("sed -n '1,90p' a.py; sed -n '301,400p' a.py", FILE[:90] + FILE[300:400]),
        ("grep 7 a.py | head -200", [line for line in FILE if "7" in line][:200]),
        ("sed -n '1,400p' a.py", [*FILE[:90], "... [210 lines truncated] ...", *FILE[300:400]]),
    ],
)
def test_no_line_number_is_given_that_may_be_wrong(command, shown, harness):
    for excerpt in excerpts(HARNESSES[harness](command, "\n".join(shown)), scorer="recency"):
        assert all(not n or FILE[n - 1] == line for n, line in numbered_lines(excerpt))


LANGUAGES = {
    "a.py": ("def owner{0}(order):", "    total_{1} = said{0}(order)", "    return end{0}\n"),
    "a.go": ("func owner{0}(o Order) {{", "\ttotal{1} := said{0}(o)", "\treturn end{0}\n}}\n"),
    "a.ts": ("export function owner{0}(o) {{", "  const t{1} = said{0}(o);", "  end{0}();\n}}\n"),
    "a.rs": ("pub fn owner{0}(o: Order) {{", "    let t{1} = said{0}(o);", "    end{0}()\n}}\n"),
    "a.java": (
        "  public int owner{0}(Order o) {{",
        "    t{1} = said{0}(o);",
        "    end{0}();\n  }}\n",
    ),
    "a.c": ("static int owner{0}(order *o)\n{{", "    t{1} = said{0}(o);", "    end{0}();\n}}\n"),
}


def source(path, definitions, size):
    opening, body, closing = LANGUAGES[path]
    rows = [opening, *(body.replace("{1}", str(n)) for n in range(size)), closing]
    return "\n".join("\n".join(rows).format(number) for number in range(definitions))


@every_scorer
@pytest.mark.parametrize("path", LANGUAGES)
def test_a_short_definition_is_whole_or_absent(path, scorer):
    for excerpt in excerpts(read(path, source(path, 40, 6)), request="said17", scorer=scorer):
        for number in set(re.findall(r"said(\d+)", excerpt)):
            assert f"owner{number}(" in excerpt
            assert excerpt.count(f"said{number}(") == 6
            assert re.search(rf"end{number}\b", excerpt)


@every_scorer
@pytest.mark.parametrize("path", LANGUAGES)
def test_the_lines_of_a_long_definition_come_with_its_first(path, scorer):
    for excerpt in excerpts(read(path, source(path, 5, 70)), request="said3", scorer=scorer):
        for said in re.finditer(r"said(\d+)", excerpt):
            assert nearest_above(r"owner(\d+)", excerpt, said.start()) == said[1]
