"""The built-in tools of OpenAI Responses that the client runs: shell, patches, the computer."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.content import at, parts_of
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.reader import Reader
from ctxjev_core._history.steps import Call, Message
from ctxjev_core._support.text import to_json, without

_NAMES = {
    "shell_call": "shell",
    "local_shell_call": "shell",
    "apply_patch_call": "apply_patch",
    "computer_call": "computer",
}
_NEEDS_ID = ("local_shell_call", "computer_call")


def read(reader: Reader, item: Message) -> bool:
    """Reads a call or an output of one of these tools, if the item is one."""
    kind = str(item.get("type"))
    if kind.removesuffix("_output") not in _NAMES:
        return False
    call_id = str(item.get("call_id") or item.get("id"))  # local_shell answers under `id`
    if call_id in reader.open_hosted:
        reader.close_hosted(call_id)
        reader.hosted(item)
    elif at(item, "environment.type") not in (None, "local"):
        reader.open_hosted[call_id] = reader.history.rounds
        reader.hosted(item)
    elif kind in _NAMES:
        reader.call(call_id, _NAMES[kind], _arguments(item)).arguments_editable = False
        if kind in _NEEDS_ID:
            reader.needs_ids.add(reader.history.rounds)
    elif (call := reader.result(call_id, *_outcome(item))) and kind == "computer_call_output":
        _hold_if_inseparable(reader, call)
    return True


def _arguments(item: Message) -> dict[str, Any]:
    if operation := item.get("operation"):
        return {"operation": operation.get("type"), **without(operation, "type")}
    action: dict[str, Any] = item.get("action") or {"actions": item.get("actions")}
    if item["type"] == "computer_call":
        return action
    given = {key: value for key, value in without(action, "type", "commands").items() if value}
    return {"command": "\n".join(action["commands"]), **given} if "commands" in action else given


def _outcome(item: Message) -> tuple[Any, bool | None]:
    """An output's content, and whether the call failed."""
    kind, output = item["type"], item.get("output")
    if kind == "shell_call_output" and isinstance(output, list):
        streams = (each.get(key) for each in parts_of(output) for key in ("stdout", "stderr"))
        failed = any(at(each, "outcome.exit_code") != 0 for each in output)
        return "\n".join(filter(None, streams)), failed
    if kind == "apply_patch_call_output":
        return output, item.get("status") == "failed"
    return [output] if isinstance(output, dict) else output, None


def _hold_if_inseparable(reader: Reader, call: Call) -> None:
    """Shortening it takes its round's reasoning away, which no other item may need."""
    history = reader.history
    index = reader.index - 1
    while index >= 0 and history.message_rounds[index] == call.round:
        index -= 1
    kinds = [str(item.get("type")) for item in history.messages[index + 1 : reader.index]]
    others = [k for k in kinds if k.endswith(("_call", "_request")) and k != "function_call"]
    if "reasoning" in kinds and len(others) > 1:
        call.fix("it shares its reasoning with another built-in call")


def rewrite_result(editor: Editor, call: Call, text: str) -> None:
    result = editor.message(call.result_message)
    if result["type"] == "computer_call_output":
        _as_function_call(editor, call, text)
    elif isinstance(result.get("output"), list):
        # There is one chunk for each command, and each keeps its exit code.
        emptied = [{**each, "stdout": "", "stderr": ""} for each in result["output"]]
        first, *rest = emptied or [{"stderr": "", "outcome": {"type": "exit", "exit_code": 0}}]
        result["output"] = [{**first, "stdout": text}, *rest]
    else:
        result["output"] = text


def _as_function_call(editor: Editor, call: Call, text: str) -> None:
    """The computer's output is a screenshot and nothing else, so a note needs an ordinary pair."""
    named = {"call_id": call.call_id, "name": call.name, "arguments": to_json(call.arguments)}
    editor.changed[call.message] = {"type": "function_call", **named}
    output = {"type": "function_call_output", "call_id": call.call_id, "output": text}
    editor.changed[call.result_message] = output
    editor.unlinked.add(call.round)
