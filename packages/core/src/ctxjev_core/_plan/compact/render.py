"""A selection turned into edits, with the traces, the lists and the cuts that go with them."""

from __future__ import annotations

from dataclasses import dataclass, field
from math import inf

from ctxjev_core._history.cuts import Cut, cut, cut_image
from ctxjev_core._history.notes import ANSWERED, LIST, TEXT, Noted, Trace, owner_of, split_text
from ctxjev_core._history.steps import Call, Edits, Picture, Rewrite, Step, Text
from ctxjev_core._plan.compact import shorten
from ctxjev_core._plan.compact.brief import Brief
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.file_order import Place, places_in
from ctxjev_core._plan.compact.folding import OLD_TURN
from ctxjev_core._plan.compact.placing import Placing, needed_as_carriers
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._plan.compact.shorten import Dropped, Shown
from ctxjev_core._plan.compact.traces import Gone, conversation_row, merged, thin
from ctxjev_core._understand.parts import Part

# Shares of the room that the subjects in traces may take, where they have to be bounded.
_TRACES_SHARE = 0.04
_SERVICE_TRACES_SHARE = 0.15
_IMAGE_GONE = "[ctxjev: an old image was removed]"


@dataclass
class Rendered:
    edits: Edits = field(default_factory=dict)
    cuts: dict[Step, list[Cut]] = field(default_factory=dict)
    excerpts: dict[Step, dict[Part, bytearray]] = field(default_factory=dict)
    """For each step that was shortened, the lines that stay of each text that is not whole."""


class Renderer:
    """Remembers each call's form, so that another draft only redoes the calls that changed."""

    def __init__(self, selection: Selection, brief: Brief, trace_room: float = inf) -> None:
        self._selection, self._brief, self._trace_room = selection, brief, trace_room
        self._candidates = selection.by_call
        self._shown: dict[Candidate, Shown] = {}
        self._dropped: dict[Candidate, Dropped] = {}
        self._places = places_in(brief.facts)
        self._has_images = any(call.images for call in self._candidates)
        self._imageless: set[Candidate] = set()

    def draft(self) -> Rendered:
        for candidate in self._selection.touched:
            self._shown.pop(candidate, None)
        self._selection.touched.clear()
        made, placing = Rendered(), Placing()
        staying: dict[Call, Shown] = {}
        noted = {text: self._noted(text, made) for text in self._editable_texts()}
        if self._has_images:
            self._imageless = needed_as_carriers(self._selection.candidates, self._brief.facts)
        for step in self._brief.history.steps:
            if isinstance(step, Text):
                self._place_text(step, noted, made, placing)
            elif step in self._candidates:
                self._place_call(self._candidates[step], staying, made, placing)
            else:
                placing.passes_over()
        placing.finish()
        self._remove_pictures(made, placing.elsewhere)
        self._archive_thinking(made, staying, placing.elsewhere)
        self._tell(placing, staying, noted, made)
        return made

    def _editable_texts(self) -> list[Text]:
        folding = self._brief.folding
        return list(dict.fromkeys([*folding.holders, *folding.pastes]))

    def _noted(self, text: Text, made: Rendered) -> Noted:
        """A prompt less its trace, which is placed anew; shortened or summarised if it is to be."""
        folding, noted = self._brief.folding, split_text(text.text)
        if paste := folding.pastes.get(text):
            words = paste[0].excerpt(paste[1])
            # An id is tied to the words that it follows, so a second excerpt needs a new cut.
            original = cut(text.text if noted.whole else noted.words, owner_of(words))
            noted = noted._replace(words=words, whole=original.id)
            made.cuts[text], made.excerpts[text] = [original], dict([paste])
        if folding.summary and text is folding.holders[0]:
            original = cut(folding.transcript, owner_of(noted.words))
            noted = noted._replace(summarized=original.id, summary=folding.summary)
            made.cuts.setdefault(text, []).append(original)
        return noted

    def _place_text(
        self, text: Text, noted: dict[Text, Noted], made: Rendered, placing: Placing
    ) -> None:
        folding = self._brief.folding
        is_loose = text in folding.loose.get(text.round, ())
        if text in folding.removed or (is_loose and not self._selection.open_rounds[text.round]):
            made.edits[text] = None
            own = split_text(text.text) if text.role == "user" else Noted(text.text)
            gone = Gone([conversation_row(TEXT, key) for name, key in own.named if name == TEXT])
            gone.answers = folding.removed.get(text) == OLD_TURN
            # Narration is in the summary's cut, while a note on an answer needs a list to name.
            if gone.answers or not folding.summary or text.role != "assistant":
                gone.texts[text] = own.words
            placing.gone(gone, (own.trace,) if own.trace else ())
        elif text in self._brief.facts.prompts:
            trace = noted[text].trace if text in noted else None
            placing.prompt(text, trace, can_carry=text in noted)
        elif text.role == "assistant":
            placing.stays()

    def _place_call(
        self, candidate: Candidate, staying: dict[Call, Shown], made: Rendered, placing: Placing
    ) -> None:
        facts, call = candidate.facts, candidate.call
        traces = facts.note.traces if facts.note else ()
        if candidate.state == "dropped":
            if candidate not in self._dropped:
                self._dropped[candidate] = shorten.dropped(facts, self._places.get(call, Place()))
            row, cuts = self._dropped[candidate]
            made.edits[call], made.cuts[call] = None, list(cuts)
            placing.gone(Gone([row], [candidate.deed] if candidate.deed else [], calls=1), traces)
            if facts.note and facts.note.listing:  # its count goes on, since it orders the passes
                placing.elsewhere.add(Gone(earlier=[facts.note.listing], calls=facts.note.dropped))
            return
        if candidate not in self._shown:
            self._shown[candidate] = shorten.shown(candidate)
        is_imageless = candidate in self._imageless
        shown = shorten.without_images(facts) if is_imageless else self._shown[candidate]
        # Any change to a result takes its images out.
        if candidate.is_untouchable or (call.images and shown.excerpts is None):
            placing.passes_over()
        else:
            staying[call] = shown._replace(note=shown.note._replace(traces=())) if traces else shown
            placing.carrier(call, traces)

    def _remove_pictures(self, made: Rendered, gone: Gone) -> None:
        steps = self._brief.history.steps
        with_words = {
            step.message for step in steps if isinstance(step, Text) and step not in made.edits
        }
        for picture in self._brief.folding.removed:
            if isinstance(picture, Picture):
                made.edits[picture] = (
                    Rewrite(_IMAGE_GONE) if picture.message in with_words else None
                )
                made.cuts[picture] = [image := cut_image(picture.image, "")]
                gone.rows.append(conversation_row("image", image.id))

    def _archive_thinking(self, made: Rendered, staying: dict[Call, Shown], gone: Gone) -> None:
        """All the thinking that these edits may remove. Which does is for the format to say."""
        history = self._brief.history
        edited = [
            *made.edits,
            *made.cuts,
            *(c for c, s in staying.items() if s.excerpts is not None),
        ]
        first = min((step.round for step in edited), default=inf)
        if history.voids_all_thinking:
            first = 0
        elif history.strips_thinking and edited:
            first = min([first, *(call.round for call in list(staying)[:1])]) - 1
        thinned = {step.round for step, edit in made.edits.items() if edit is None}
        rounds = history.message_rounds
        bound = {a.message for a in history.asides if a.is_bound and history.strips_thinking}
        texts = [
            text
            for index, text in history.thinking_texts.items()
            if rounds[index] in thinned or (index in bound and rounds[index] >= first)
        ]
        if texts:
            thinking = cut("\n\n".join(texts), "")
            made.cuts.setdefault(next(iter(edited or history.steps)), []).append(thinking)
            gone.rows.append(conversation_row("thinking", thinking.id))

    def _tell(
        self, placing: Placing, staying: dict[Call, Shown], noted: dict[Text, Noted], made: Rendered
    ) -> None:
        """Writes each trace into its carrier, and names the list of the rest in one note."""
        noted.update({text: own._replace(trace=None) for text, own in noted.items()})
        if placing.elsewhere and staying:
            self._list_the_rest(placing.elsewhere, staying, made)
        elif placing.elsewhere and noted:
            told = (holder for holder, _ in placing.places)
            prompt = next(told, next(iter(noted)))
            placing.places.setdefault((prompt, ANSWERED), Gone()).add(placing.elsewhere)
        places = sorted(placing.places.items(), key=lambda item: item[0][0].message)
        if self._trace_room < inf:
            room = self._trace_room
            thin([gone for _, gone in places], room * _TRACES_SHARE, room * _SERVICE_TRACES_SHARE)
        for (holder, place), gone in places:
            owner = owner_of(holder if isinstance(holder, Call) else noted[holder].words, LIST)
            trace = Trace(place, merged(gone.deeds), self._listed(gone, holder, owner, made))
            if isinstance(holder, Call):
                note = staying[holder].note
                staying[holder] = staying[holder]._replace(
                    note=note._replace(traces=(*note.traces, trace))
                )
            else:
                noted[holder] = noted[holder]._replace(trace=trace)
        self._write(staying, noted, made)

    def _list_the_rest(self, gone: Gone, staying: dict[Call, Shown], made: Rendered) -> None:
        """By choice in a result that changes anyway, and that names an earlier list."""
        call = max(
            staying, key=lambda c: (staying[c].excerpts is not None, bool(staying[c].note.listing))
        )
        note = staying[call].note
        gone.earlier[:0] = filter(None, [note.listing])
        note = note._replace(
            outcome=self._candidates[call].facts.told_outcome,
            dropped=note.dropped + gone.calls,
            listing=self._listed(gone, call, owner_of(call, LIST), made),
        )
        staying[call] = staying[call]._replace(note=note)

    def _listed(self, gone: Gone, holder: Step, owner: str, made: Rendered) -> str:
        listing, cuts = gone.listed(owner)
        for text in gone.texts:
            made.cuts.setdefault(text, []).append(cuts[0])
        made.cuts[holder] = [*made.cuts.get(holder, ()), *cuts[-1:]]
        return listing

    def _write(self, staying: dict[Call, Shown], noted: dict[Text, Noted], made: Rendered) -> None:
        recallable = self._brief.options.recallable
        for call, shown in staying.items():
            before = shorten.as_it_is(self._candidates[call].facts)
            if (shown.note, shown.body, shown.arguments) == (before.note, before.body, None):
                continue
            lines = [shown.note.render(recallable)] if shown.note.named else []
            made.edits[call] = Rewrite(
                "\n".join(filter(None, [*lines, shown.body])), shown.arguments
            )
            made.cuts[call] = [*shown.cuts, *made.cuts.get(call, ())]
            if shown.excerpts is not None:
                made.excerpts[call] = shown.excerpts
        for text, own in noted.items():
            if own != split_text(text.text):
                made.edits[text] = Rewrite(own.render(recallable))
