"""Write a conversation once and render it in any format; then look inside any format.

    script = ["Fix the bug.", Reply("Looking.", read("a.py", text)), *filler(10), Reply("Done.")]
    messages = anthropic(script)

In a script, a string is the user speaking. Calls without an id are `call_0`, `call_1` and so on.
"""

import pytest

from tests.histories.for_anthropic import anthropic, anthropic_split
from tests.histories.for_openai import deepseek_chat, openai_chat, openai_responses
from tests.histories.for_others import ai_sdk, bedrock, gemini, langchain
from tests.histories.logs import (
    ROLLOUT_NAME,
    SESSION_ID,
    claude_code_log,
    codex_record,
    codex_rollout,
    jsonl,
)
from tests.histories.script import (
    CACHE,
    Reply,
    System,
    Tool,
    bash,
    edit,
    filler,
    lines,
    png,
    read,
    session,
    write,
)
from tests.histories.seen import Seen, calls_in, words_in

__all__ = [
    "CACHE", "FORMATS", "OTHER_FORMATS", "ROLLOUT_NAME", "SESSION_ID", "Reply", "Seen", "System",
    "Tool", "ai_sdk", "all_formats", "anthropic", "anthropic_split", "bash", "bedrock", "calls_in",
    "claude_code_log", "codex_record", "codex_rollout", "deepseek_chat", "edit", "every_format",
    "filler", "gemini", "jsonl", "langchain", "lines", "openai_chat", "openai_responses", "png",
    "read", "session", "words_in", "write",
]  # fmt: skip

FORMATS = (anthropic, anthropic_split, openai_chat, openai_responses)
OTHER_FORMATS = (deepseek_chat, gemini, bedrock, ai_sdk, langchain)
every_format = pytest.mark.parametrize("render", FORMATS)
"""For the rules of compaction, which do not depend on the format."""
all_formats = pytest.mark.parametrize("render", FORMATS + OTHER_FORMATS)
