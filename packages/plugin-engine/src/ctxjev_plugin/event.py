"""One call from a host, with the settings and the state that go with it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ctxjev_plugin.settings import load_settings
from ctxjev_plugin.state import Run, State

if TYPE_CHECKING:
    from ctxjev_core import CompactResult
    from ctxjev_core.digest import Digest
    from ctxjev_core.jev import Jev

Json = dict[str, Any]

JEV_DEADLINE_SECONDS = 20


class Event:
    def __init__(self, request: Json) -> None:
        self.request = request
        self.settings = load_settings(request.get("options") or {})
        self.state = State(self.settings.state_dir)
        self.session = self.state.session(request["session_id"])
        self.agent_id: str | None = request.get("agent_id")

    def last_run(self) -> Run | None:
        return self.session.run(self.agent_id)

    def new_run(self) -> Run:
        """It counts as left to the summary until it is known to be more."""
        run = Run("declined", self.request["trigger"])
        run.can_recall = bool(self.request.get("can_recall", True))
        if last := self.last_run():
            run.earlier, run.rules = last.so_far, last.rules
        return run

    def save(self, run: Run) -> None:
        self.session.save(run, self.agent_id)

    def goal(self, default: str, instructions: str | None) -> str:
        """The text after /compact, ahead of the session's goal. A subagent has its own task."""
        chosen = "" if self.agent_id else self.session.goal()
        return f"{instructions or ''}\n\n{chosen or default}".strip()

    def scorer(self) -> str | Jev:
        if self.settings.scorer != "jev":
            return self.settings.scorer
        from ctxjev_core.jev import Jev

        return Jev(api_key=self.settings.api_key or None, deadline=JEV_DEADLINE_SECONDS)


def scorer_notices(result: CompactResult | Digest) -> list[str]:
    usage = result.usage
    spent = f"Jev read {usage.input_tokens:,} tokens, for ${usage.cost_usd:.4f}."
    return [*result.notices, *([spent] if usage.requests else [])]


def handed_back(line: str, *texts: str) -> Json:
    """A SessionStart hook's answer, in either host: a line for the user, and text for the model."""
    answer: Json = {"systemMessage": f"ctxjev: {line}"} if line else {}
    if text := "\n".join(filter(None, texts)):
        answer["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": text}
    return answer
