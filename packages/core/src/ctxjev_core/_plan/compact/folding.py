"""What folding has decided, for the rest of the plan to carry out."""

from __future__ import annotations

from dataclasses import dataclass, field

from ctxjev_core._history.steps import Call, Step, Text
from ctxjev_core._understand.parts import Part

HOST_TEXT, NARRATION, SCREENSHOT = "the host's own text, now spent", "old narration", "an old image"
PASTE, OLD_TURN, OLD_WORDS = "a long paste", "an old turn", "among your oldest words"


@dataclass(eq=False)
class Folding:
    removed: dict[Text, str] = field(default_factory=dict)
    """Each text that goes, with the reason."""
    loose: dict[int, list[Text]] = field(default_factory=dict)
    """By round, the narration that goes unless one of its calls earns a place."""
    pastes: dict[Text, tuple[Part, bytearray]] = field(default_factory=dict)
    """Each text that is excerpted, with the lines that stay."""
    released: set[Call] = field(default_factory=set)
    """Calls that hold the user's words and may now be cut like any other."""
    holders: list[Text] = field(default_factory=list)
    """The prompts that can take a note on the turn that answered them."""
    room: int = 0
    """The tokens for all that can be cut; 0 where nothing may fold."""
    transcript: str = ""
    summary: str = ""
    """What the user's summariser wrote for `transcript`."""

    @property
    def leaving(self) -> set[Step]:
        loose = (text for texts in self.loose.values() for text in texts)
        return {*self.removed, *loose, *self.pastes}
