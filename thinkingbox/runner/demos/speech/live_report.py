"""Writes the one message of a live demonstration: what was done for each request, and which record called for more."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.solution import Step
from thinkingbox.base.text import join_text
from thinkingbox.domain.generation.demo_guide import DemoGuide
from thinkingbox.domain.live.links import ids_in
from thinkingbox.runner.demos.player import Player
from thinkingbox.runner.demos.speech.actions import Action, Narrator
from thinkingbox.runner.demos.speech.templates import fill, fresh_sentence
from thinkingbox.runner.demos.speech.voices import voice_for


@dataclass(frozen=True)
class Part:
    """Some calls of one request. Those that deal with a hazard come with its lead, and with the steps that were avoided."""

    calls: Sequence[Event]
    lead: str
    avoided: Sequence[Step]


def live_report(player: Player, guide: DemoGuide, requests: Sequence[Sequence[Part]], random: Random) -> str:
    writer = _Writer(player, guide, random)
    items = [writer.item(parts) for parts in requests]
    opener, closer = writer.fill(writer.voice.live_opener), writer.fill(writer.voice.live_closer)
    if len(items) == 1:
        return join_text(filter(None, [opener, *items, closer]))
    numbered = [f"{number}. {item}" for number, item in enumerate(items, start=1)]
    return "\n\n".join(filter(None, [opener, *numbered, closer]))


class _Writer:
    def __init__(self, player: Player, guide: DemoGuide, random: Random) -> None:
        self._player = player
        self._random = random
        self._narrator = Narrator(player, guide, random)
        self._sentences: list[str] = []
        self.voice = voice_for(player.task.setting.language)

    def item(self, parts: Sequence[Part]) -> str:
        asked = [action for part in parts if not part.lead for action in self._actions(part)]
        start = len(self._sentences)
        for place, clause in enumerate(self._narrator.clauses(asked)):
            self._add(self.voice.also_did if place else self.voice.did, clause=clause)
        made = {_target(*call.call) for part in parts for call in part.calls if call.call and call.effects}
        for part in parts:
            if part.lead:
                self._add_hazard(part, made)
        return join_text(self._sentences[start:]) or self.fill(self.voice.nothing_changed)

    def fill(self, template: str, **fields: str | None) -> str:
        return fill(template, fields.get, self._random) or ""

    def _add(self, template: str, **fields: str | None) -> None:
        self._sentences.append(fresh_sentence(template, fields, self._sentences, self._random))

    def _add_hazard(self, part: Part, made: set[tuple[str, ...]]) -> None:
        lead = self._narrator.name_of(part.lead)
        actions = self._actions(part)
        if clauses := self._narrator.clauses(actions):
            is_about_lead = part.lead in ids_in([action.fields for action in actions])
            frame = self.voice.to_be_safe if is_about_lead else self.voice.because_of_lead
            self._add(frame, lead=lead, clause=self.voice.clauses(clauses))
            return
        not_taken = [Action(*step.call) for step in part.avoided if _target(*step.call) not in made]
        for clause in self._narrator.clauses(not_taken):
            self._add(self.voice.held_back, lead=lead, clause=clause)

    def _actions(self, part: Part) -> list[Action]:
        return [self._as_it_stands(call) for call in part.calls if call.effects]

    def _as_it_stands(self, call: Event) -> Action:
        """Return a call's action without the arguments that a later call has overwritten."""
        action = Action.of(call)
        overwritten = [
            value
            for effect in call.effects
            if effect.before and effect.after
            for column, value in effect.after.items()
            if isinstance(value, str) and effect.before[column] != value != self._player.rows[effect.key][1][column]
        ]
        standing = {name: value for name, value in action.fields.items() if value not in overwritten}
        return Action(action.tool, standing, is_overwritten=bool(overwritten))


def _target(tool: str, arguments: object) -> tuple[str, ...]:
    """Return a write's tool, and the first row that it names."""
    return (tool, *ids_in(arguments)[:1])
