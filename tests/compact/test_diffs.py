"""Rule 6 for diffs and patches: a change comes with its other side, its hunk and its file."""

import json
import re

import pytest

from tests.compact.excerpts import every_scorer, excerpts, nearest_above, seeds
from tests.histories import Tool, bash

CHANGED = re.compile(r"(?m)^([+-]).*\bf(\d+)h(\d+)c(\d+)\b")

HEADERS = {
    "git": "diff --git a/file{0}.py b/file{0}.py\nindex 1..2\n--- a/file{0}.py\n+++ b/file{0}.py",
    "unified": "--- old/file{0}.py\t2026-01-01\n+++ new/file{0}.py\t2026-01-02",
    "recursive": "diff -ru old/file{0}.py new/file{0}.py\n--- old/file{0}.py\n+++ new/file{0}.py",
    "patch": "*** Update File: file{0}.py",
}
# Lines of the file that look like the structure around them.
CONTEXT = ["    keep = going(on)", "", "## A heading", "```", "-- a comment", "@@ -1 +1 @@", "}"]


def hunk(rng, file, number):
    rows = [f"@@ -{number}00,9 +{number}00,9 @@ hunk{file}_{number}"]
    for change in range(rng.choice([1, 2, 3, 30])):
        rows += (f" {rng.choice(CONTEXT)}" for _ in range(rng.randrange(1, 4)))
        for sign in "-+":
            row = f"{sign}    value = compute(f{file}h{number}c{change}, side='{sign}')"
            rows += [row] * rng.randrange(1, 3)
    return "\n".join(rows)


def diff(rng, header):
    files = (
        [header.format(file), *(hunk(rng, file, n) for n in range(rng.randrange(1, 4)))]
        for file in range(rng.randrange(4, 8))
    )
    return "\n".join(text for file in files for text in file)


def assert_changes_are_in_place(excerpt):
    changes = list(CHANGED.finditer(excerpt))
    sides = {change.groups() for change in changes}
    for change in changes:
        _, file, number, _ = change.groups()
        assert nearest_above(r"file(\d+)\.py", excerpt, change.start()) == file, excerpt
        assert nearest_above(r"hunk(\d+_\d+)", excerpt, change.start()) == f"{file}_{number}"
        assert {(sign, *change.groups()[1:]) for sign in "-+"} <= sides, excerpt
    return len(changes)


@every_scorer
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("style", HEADERS)
def test_generated_diffs_stay_true_through_three_passes(style, line_end, scorer):
    seen = 0
    for rng in seeds(3):
        tool = bash("./show-changes", diff(rng, HEADERS[style]).replace("\n", line_end))

        found = excerpts(tool, request="Review f2h0c0 and f3h0c17.", scorer=scorer)

        seen += sum(map(assert_changes_are_in_place, found))
    assert seen


@every_scorer
def test_a_patch_that_is_left_out_of_its_call_is_quoted_by_the_same_rule(scorer):
    for rng in seeds(2):
        patch = diff(rng, HEADERS["git"])
        tool = Tool("submit_review", {"number": 7, "body": patch}, "Posted.")
        example = Tool("submit_review", {"number": 8, "body": "Fine."}, "Posted.")

        assert sum(map(assert_changes_are_in_place, excerpts(tool, example, scorer=scorer)))


@every_scorer
def test_a_change_in_a_log_comes_with_its_commit(scorer):
    (rng,) = seeds(1)[:1]
    commits = (
        f"commit {n:040}\nAuthor: A\n\n    Text.\n\n{HEADERS['git'].format(n)}\n{hunk(rng, n, 0)}"
        for n in range(20)
    )

    for excerpt in excerpts(bash("git log -p", "\n\n".join(commits)), scorer=scorer):
        for change in CHANGED.finditer(excerpt):
            assert int(nearest_above(r"commit (\d+)", excerpt, change.start())) == int(change[2])


@every_scorer
def test_a_diff_inside_a_json_string_keeps_its_files_and_sides(scorer):
    for rng in seeds(2):
        tool = Tool("get_pull_request", {}, json.dumps({"diff": diff(rng, HEADERS["git"])}))

        for excerpt in excerpts(tool, request="Review f2h0c0.", scorer=scorer):
            assert_changes_are_in_place(excerpt.replace("\\n", "\n"))


@every_scorer
def test_a_diff_that_was_filtered_to_its_changes_keeps_its_file_and_both_sides(scorer):
    changes = "".join(f"-old_setting_{n} = {n}\n+new_setting_{n} = {n}\n" for n in range(120))
    filtered = bash("git diff | grep '^[+-]'", f"--- a/conf.py\n+++ b/conf.py\n{changes}")

    for excerpt in excerpts(filtered, request="What of old_setting_70?", scorer=scorer):
        assert "+++ b/conf.py" in excerpt
        assert re.findall(r"-old_setting_(\d+)", excerpt) == re.findall(
            r"\+new_setting_(\d+)", excerpt
        )


def coloured(text):
    colours = {"d": 1, "i": 1, "@": 36, "-": 31, "+": 32}
    rows = (f"\x1b[{colours[r[0]]}m{r}" if r[0] in colours else r for r in text.split("\n"))
    return "\n".join(f"{row}\x1b[m" for row in rows)


@every_scorer
def test_colour_codes_do_not_hide_a_diff(scorer):
    for rng in seeds(3):
        tool = bash("git diff --color=always", coloured(diff(rng, HEADERS["git"])))

        found = excerpts(tool, request="Review f2h0c0 and f3h0c17.", scorer=scorer)

        assert sum(assert_changes_are_in_place(re.sub(r"\x1b\[\d*m", "", e)) for e in found)
