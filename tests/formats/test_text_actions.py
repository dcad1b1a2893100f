"""Agents that write their calls as text, and get their results as the user's."""

import pytest

from ctxjev_core import Compactor, compact_messages
from tests.formats.edits import read, remove_all, written
from tests.histories import lines

MINI = "THOUGHT: Look.\n\n```mswea_bash_command\ncat > a.html <<EOF\n<p>\n<b>x</b>\nEOF\n```"
HEREDOC = ("bash", {"command": "cat > a.html <<EOF\n<p>\n<b>x</b>\nEOF"})
CLINE = (
    "<thinking>\nSo.\n</thinking>\n<write_to_file>\n<path>a.md</path>\n"
    "<content>\n```sh\n<b>\n```\n</content>\n</write_to_file>"
)
DIALECTS = {
    "mini-swe-agent": (MINI, "<returncode>0</returncode>\n<output>\n{}</output>", HEREDOC),
    "mini-swe-agent, XML": (
        "<mswea_bash_command>ls</mswea_bash_command>",
        "<returncode>0</returncode>\n{}",
        ("bash", {"command": "ls"}),
    ),
    "Cline": (
        CLINE,
        "[write_to_file for 'a.md'] Result:\n{}",
        ("write_to_file", {"path": "a.md", "content": "```sh\n<b>\n```"}),
    ),
    "SWE-agent": (
        "<function=view>\n<parameter=path>a.py</parameter>\n</function>",
        "OBSERVATION:\n{}",
        ("view", {"path": "a.py"}),
    ),
    "Hermes": (
        '<tool_call>\n{"name": "get", "arguments": {"n": 1}}\n</tool_call>',
        "<tool_response>\n{}",
        ("get", {"n": 1}),
    ),
    "ReAct": (
        "Thought: So.\nAction: search\nAction Input: cats",
        "Observation: {}",
        ("search", {"input": "cats"}),
    ),
    "smolagents": (
        "Thought: So.\n<code>\nprint(1)\n</code>",
        "Observation:\n{}",
        ("python", {"code": "print(1)"}),
    ),
}
every_dialect = pytest.mark.parametrize(
    ("action", "result", "call"), DIALECTS.values(), ids=DIALECTS
)


def run(action, result, rounds=8):
    messages = [{"role": "system", "content": "Act."}, {"role": "user", "content": "Fix it."}]
    for number in range(rounds):
        messages.append({"role": "assistant", "content": action})
        messages.append({"role": "user", "content": result.replace("{}", lines(f"out{number}"))})
    return messages


@every_dialect
def test_the_action_and_the_next_message_are_one_call(action, result, call):
    history = read(run(action, result))

    assert [(each.name, each.arguments) for each in history.calls] == [call] * 8
    assert [step.text for step in history.steps if getattr(step, "role", "") == "user"] == [
        "Fix it."
    ]


@every_dialect
def test_results_are_cut_and_the_assistants_text_is_not(action, result, call):
    messages = run(action, result)

    first = compact_messages(messages, keep=0.3)
    second = compact_messages(first.messages, keep=0)

    assert second.tokens_after < first.tokens_after < first.tokens_before / 2
    assert second.messages[::2] == messages[::2]
    assert len(read(second.messages).calls) == 8
    assert messages[3]["content"] in [first.recall(cut_id) for cut_id in first.cuts]


def test_a_round_goes_with_both_its_messages():
    messages = run(*DIALECTS["mini-swe-agent"][:2])

    assert written(messages, remove_all) == [*messages[:2], *messages[-2:]]


def test_clines_result_may_come_in_several_parts():
    messages = run(CLINE, "")
    texts = ["[write_to_file for 'a.md'] Result:", lines("out"), "<environment_details>"]
    for message in messages[3::2]:
        message["content"] = [{"type": "text", "text": text} for text in texts]

    sent = Compactor(trigger_tokens=4000, archive=False).apply(messages)

    assert read(messages).calls[0].output == "\n".join(texts)
    assert read(sent).tokens <= 4000


@pytest.mark.parametrize(
    ("action", "reply"),
    [
        ("Run this:\n```bash\nls\n```", "It printed:\n{}"),
        ("Run this:\n```bash\nls\n```", "Observation: it is slow. {}"),
        ("Run this:\n```bash\nls\n```", "[ctxjev: ok; cut output c123456789012345678]\n{}"),
        ("What did you see?", "OBSERVATION:\n{}"),
        (CLINE, "[write_to_file for 'a.md'] Result:\nThe user denied this.\n<feedback>\n{}"),
    ],
)
def test_a_users_own_words_are_never_taken_for_a_result(action, reply):
    messages = run(action, reply)

    assert compact_messages(messages, keep=0).messages == messages
