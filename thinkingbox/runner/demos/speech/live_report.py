"""Writes the one message of a live demonstration: what was done for each request, and the harm that it avoided."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.solution import Step
from thinkingbox.base.text import join_text
from thinkingbox.domain.generation.demo_guide import DemoGuide
from thinkingbox.domain.live.links import ids_in
from thinkingbox.runner.demos.live_harms import Harm
from thinkingbox.runner.demos.player import Player
from thinkingbox.runner.demos.speech.actions import Action, Narrator
from thinkingbox.runner.demos.speech.templates import fill, fresh_sentence
from thinkingbox.runner.demos.speech.voices import voice_for


@dataclass(frozen=True)
class Part:
    """Some calls of one request. Those that deal with a hazard come with its lead, and the steps and harms avoided."""

    calls: Sequence[Event]
    lead: str
    avoided: Sequence[Step]
    harms: Sequence[Harm] = ()


def live_report(player: Player, guide: DemoGuide, requests: Sequence[Sequence[Part]], random: Random) -> str:
    writer = _Writer(player, guide, random)
    items = [writer.item(parts) for parts in requests]
    opener, closer = writer.fill(writer.voice.live_opener), writer.fill(writer.voice.live_closer)
    if len(items) == 1:
        return "\n\n".join(filter(None, [join_text(filter(None, [opener, *items])), closer]))
    numbered = [f"{number}. {item}".replace("\n", "\n   ") for number, item in enumerate(items, start=1)]
    return "\n\n".join(filter(None, [opener, *numbered, closer]))


class _Writer:
    def __init__(self, player: Player, guide: DemoGuide, random: Random) -> None:
        self._player = player
        self._guide = guide
        self._random = random
        self._narrator = Narrator(player, guide, random)
        self._sentences: list[str] = []
        self._written = 0
        self.voice = voice_for(player.task.setting.language)

    def item(self, parts: Sequence[Part]) -> str:
        """Report on one request: a line for what was asked, and one for each hazard."""
        asked = [action for part in parts if not part.lead for action in self._actions(part)]
        for place, clause in enumerate(self._clauses(asked)):
            self._add(self.voice.also_did if place else self.voice.did, clause=clause)
        made = {_target(*call.call) for part in parts for call in part.calls if call.call and call.effects}
        lines = [self._close_line()]
        for part in parts:
            if part.lead:
                self._add_hazard(part, made)
                lines.append(self._close_line())
        return "\n".join(filter(None, lines)) or self.fill(self.voice.nothing_changed)

    def fill(self, template: str, **fields: str | None) -> str:
        return fill(template, fields.get, self._random) or ""

    def _close_line(self) -> str:
        """Return the sentences that have been added since the last line."""
        line = join_text(self._sentences[self._written :])
        self._written = len(self._sentences)
        return line

    def _add(self, template: str, **fields: str | None) -> None:
        self._sentences.append(fresh_sentence(template, fields, self._sentences, self._random))

    def _add_hazard(self, part: Part, made: set[tuple[str, ...]]) -> None:
        voice = self.voice
        lead = self._narrator.name_of(part.lead)
        actions = self._actions(part)
        done = self._clauses(actions)
        not_done = self._clauses([Action(*step.call) for step in part.avoided if _target(*step.call) not in made])
        harm = self._harm(part, subject=[] if not_done or len(done) != 1 else ids_in(done))
        if not_done:
            if part.lead in ids_in(not_done):
                lead = voice.its_record
            self._add(voice.not_done if harm else voice.held_back, lead=lead, clause=voice.clauses(not_done))
            if harm:
                self._add(voice.harm_of_action, harm=harm)
            if done:
                self._add(voice.instead, clause=voice.clauses(done))
        elif done:
            if harm:
                frame = voice.also_did
            elif part.lead in ids_in([action.fields for action in actions]):
                frame = voice.follow_up
            else:
                frame = voice.because_of_lead
            self._add(frame, lead=lead, clause=voice.clauses(done))
            if harm:
                self._add(voice.harm_of_omission, harm=harm)

    def _harm(self, part: Part, subject: list[str]) -> str | None:
        """Return the words for the first harm that has a wording, and that strikes a row which has been shown.

        `subject` holds the ids in the sentence before. If that is this row's alone, it is not named again.
        """
        for harm in part.harms:
            name = self.voice.it if subject == [harm.row] else self._narrator.name_of(harm.row)
            if words := self.fill(self._guide.harms.get(harm.kind, ""), row=name):
                return words
        return None

    def _clauses(self, actions: Sequence[Action]) -> list[str]:
        """Return the clauses for some actions. Two in a row about one record become one, which names it once."""
        clauses: list[str] = []
        for clause in self._narrator.clauses(actions):
            subject = ids_in(clause)[:1]
            if subject and clauses and ids_in(clauses[-1])[:1] == subject and " and " not in clauses[-1] + clause:
                name = f" {self._narrator.name_of(subject[0])} "
                is_thing = name.endswith(f"{subject[0]} ")  # A person has a name, with the id in brackets.
                if is_thing and name in clause:
                    clauses[-1] = self.voice.clauses([clauses[-1], clause.replace(name, f" {self.voice.it} ", 1)])
                    continue
            clauses.append(clause)
        return clauses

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
