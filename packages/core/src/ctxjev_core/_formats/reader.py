"""The bookkeeping of reading that is the same in every format."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable
from typing import Any

from ctxjev_core._formats.arguments import escapes_half_a_pair, parsed
from ctxjev_core._formats.content import Part, label_of
from ctxjev_core._formats.images import inline_image
from ctxjev_core._formats.results import result_of
from ctxjev_core._formats.sizes import MESSAGE_TOKENS, part_tokens, thought_of
from ctxjev_core._history.notes import PREFIX
from ctxjev_core._history.steps import Aside, Call, History, Message, Picture, Side, Step, Text
from ctxjev_core._support.text import to_json
from ctxjev_core.errors import FormatError

HOSTED_ROUND = "part of a server-tool round"
_SIDES: dict[str, Side] = {"assistant": "model", "system": "system", "developer": "system"}
_LINKED_REASONING = "rs_"
"""How the id of OpenAI's reasoning starts. The ids of what it led to are valid only with it."""


class Reader:
    """Collects a history's steps as a format reports them, message by message."""

    def __init__(self, history: History, content_key: str) -> None:
        self.history = history
        self.index = 0
        self.side: Side = "client"
        self.lends_images = False
        """Whether an image that follows a result is that result's."""
        self.responses: dict[int, list[Step]] = defaultdict(list)
        """The model's steps, by round."""
        self.signed: set[int] = set()
        """The rounds with a signed part, which stay or go as a whole."""
        self.staying: set[int] = set()
        self.fixed: dict[int, str] = {}
        """The rounds that cannot change, with the reason."""
        self.needs_ids: set[int] = set()
        """The rounds with a part that cannot do without its id, and so without its reasoning."""
        self.open_hosted: dict[str, int] = {}
        """The round of each hosted call that has had no result yet."""
        self.running: dict[str, Call] = {}
        """The async calls that have had a result, but not their last."""
        self.beside_opaque: set[int] = set()
        """The messages that hold something opaque."""
        self.uncuttable: Counter[str] = Counter()
        """The tokens of what is opaque, by what to call it."""
        self._content_key = content_key
        self._response_id: object = None
        self._round_calls: deque[Call] = deque()
        self._last_call_round = -1
        self._last_answered: Call | None = None
        # Some servers number calls anew in each response, so an id can be met more than once.
        self._waiting: dict[str, deque[Call]] = defaultdict(deque)
        self._uses: Counter[str] = Counter()

    def read(self, read_message: Callable[[Reader, Message], None]) -> None:
        history = self.history
        for self.index, message in enumerate(history.messages):
            history.message_tokens.append(MESSAGE_TOKENS)
            try:
                read_message(self, message)
            except FormatError as error:
                raise FormatError(f"message {self.index}: {error}") from None
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                reason = f"not valid as {history.format} ({error})"
                raise FormatError(f"message {self.index}: {reason}") from error
            history.message_rounds.append(history.rounds)
            history.message_sides.append(self.side)

    def speaker(self, role: str, response_id: object = None) -> None:
        """A round opens when the model starts a response, which can span several messages."""
        side = _SIDES.get(role, "client")
        if side == "model":
            continues = self.side == "model"
            # Ids know better: a call's result can come early, or be missing from a log.
            if response_id and self._response_id:
                has_call = self._last_call_round == self.history.rounds
                continues = response_id == self._response_id or (continues and not has_call)
            if not continues:
                self.history.rounds += 1
                self._round_calls.clear()
            self._response_id, self._last_answered = response_id, None
        self.side = side

    def count(self, value: Any, key: str = "text") -> int:
        """Adds to the size of the message."""
        tokens = part_tokens(value, self.history.count, key)
        self.history.message_tokens[-1] += tokens
        return tokens

    def text(self, role: str, text: str, block: int | None = None) -> None:
        tokens = self.count(text) if text else 0
        if self.side == "model" and not text.strip():
            self._aside("blank", self._content_key, block)
        elif text:
            self._add(Text(self._name(block), role, text, tokens, *self._place(), block))

    def picture(self, role: str, part: Part, block: int) -> None:
        image, call = inline_image(part), self._last_answered
        if not image or role != "user":
            self.opaque(part, label_of(part), self._content_key, block)
            return
        tokens = self.count(part)
        picture = Picture(self._name(block), role, "", tokens, *self._place(), block, image=image)
        is_next = call is not None and call.result_message >= self.index - 1
        if call and is_next and self.lends_images and not call.output.startswith(PREFIX):
            call.images, call.carriers = [*call.images, image], [*call.carriers, picture]
            call.output_tokens += tokens
        else:
            self.history.pictures.append(picture)

    def thinking(
        self, value: Any, key: str | None, block: int | None = None, *, link: Any = None
    ) -> Aside:
        """`link` is the thinking's own id. Thinking is billed whole, also where it is hidden."""
        history = self.history
        texts, sealed = thought_of(value)
        tokens = max(sum(map(history.count, dict.fromkeys(texts))), sealed)
        history.message_tokens[-1] += tokens
        history.thinking_tokens[self.index] = history.thinking_tokens.get(self.index, 0) + tokens
        self._readable("\n\n".join(dict.fromkeys(texts)))
        aside = self._aside("thinking", key, block)
        aside.is_linked = str(link).startswith(_LINKED_REASONING)
        aside.is_bound = aside.is_linked or sealed > 0
        return aside

    def signature(self, signature: Any, call: Call | None = None) -> None:
        """Gemini's signature on a part or a call, which holds the whole response's thinking."""
        self.history.message_tokens[-1] += thought_of(signature, "signature")[1]
        self.signed.add(self.history.rounds)
        if call:
            call.arguments_editable = False

    def hosted(self, value: Any, key: str | None = None, block: int | None = None) -> None:
        """The traffic of a provider's own tool, which goes only with all the rest of its round."""
        self.uncuttable[label_of(value)] += self.count(value)
        self._readable(to_json(_without_payloads(value)))
        self._aside("hosted", key, block)
        self.needs_ids.add(self.history.rounds)

    def close_hosted(self, call_id: Any) -> None:
        """Where a hosted call's result comes in a later response, nothing in between may change."""
        number = self.history.rounds
        if (start := self.open_hosted.pop(str(call_id), number)) != number:
            self.fixed.update(dict.fromkeys(range(start, number + 1), HOSTED_ROUND))

    def opaque(
        self, value: Any, label: str, key: str | None = None, block: int | None = None
    ) -> None:
        tokens = self.count(value, "text" if block is not None else key or "text")
        self.uncuttable[label] += tokens
        self.history.opaque_tokens += tokens
        self.beside_opaque.add(self.index)
        if self.side == "model":
            self._aside("opaque", key, block)
            self.needs_ids.add(self.history.rounds)

    def call(self, call_id: str, name: str, given: Any, block: int = 0) -> Call:
        """`given` is the arguments as an object, as JSON text, or as free-form text."""
        if self.side != "model":
            raise FormatError('it holds a tool call, but its role is not "assistant"')
        tokens = self.count(name) + self.count(given if isinstance(given, str) else to_json(given))
        arguments = parsed(given) if isinstance(given, str) else given
        free_form = not isinstance(arguments, dict)
        label = call_id or name
        self._uses[label] += 1
        step_id = f"tool:{label}" + (f"#{self._uses[label]}" if self._uses[label] > 1 else "")
        named = {"input": given} if free_form else arguments
        call = Call(step_id, call_id, name, named, tokens, *self._place(), block, free_form)
        if isinstance(given, str) and escapes_half_a_pair(given, arguments):
            call.fix("its arguments hold a broken character")
        waiting = self._waiting[call_id]
        if waiting and waiting[0].round != call.round:
            waiting.clear()
        waiting.append(call)
        self._round_calls.append(call)
        self._last_call_round = call.round
        self._add(call)
        return call

    def result(
        self, call_id: str, content: Any, failed: bool | None, block: int = 0, name: Any = None
    ) -> Call | None:
        """Gives the call that it answers. If that is on the server, or lost, it passes through."""
        if (call := self._answered(call_id, name)) is None:
            self.opaque(content, "a result without its call", self._content_key, block)
        else:
            self.answer(call, content, failed, block)
        return call

    def answer(self, call: Call, content: Any, failed: bool | None, block: int) -> None:
        result = result_of(content)
        call.output, call.images, call.failed = result.text, result.images, failed
        call.output_tokens = self.count(content)
        call.result_message, call.result_block = self.index, block
        self._last_answered = call
        if not result.is_whole:
            call.fix("its result holds more than text and images")

    def _answered(self, call_id: str, name: Any) -> Call | None:
        """By id; or where the call or the result has none, by name and order."""
        waiting = self._waiting.get(call_id) if call_id else None
        while waiting:
            if (call := waiting.popleft()).result_message < 0:
                return call
        while self._round_calls and self._round_calls[0].result_message >= 0:
            self._round_calls.popleft()
        for call in self._round_calls:
            lacks_id = not (call_id and call.call_id)
            if call.result_message < 0 and lacks_id and call.name == (name or call.name):
                return call
        return None

    def _add(self, step: Step) -> None:
        self.history.steps.append(step)
        if self.side == "model":
            self.responses[step.round].append(step)

    def _aside(self, kind: Any, key: str | None, block: int | None) -> Aside:
        number = self.history.rounds
        aside = Aside(kind, number, len(self.responses[number]), self.index, key, block)
        if self.side == "model":
            self.history.asides.append(aside)
        return aside

    def _readable(self, text: str) -> None:
        if text:
            texts = self.history.thinking_texts
            texts[self.index] = f"{texts[self.index]}\n\n{text}" if self.index in texts else text

    def _name(self, block: int | None) -> str:
        return f"msg:{self.index}" if block is None else f"msg:{self.index}:{block}"

    def _place(self) -> tuple[int, int]:
        return self.history.rounds, self.index


def _without_payloads(value: Any) -> Any:
    """Less what only the provider can read."""
    if isinstance(value, dict):
        return {k: _without_payloads(v) for k, v in value.items() if "encrypted" not in str(k)}
    return [*map(_without_payloads, value)] if isinstance(value, list) else value
