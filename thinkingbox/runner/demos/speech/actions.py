"""Puts writes into words, from the calls that changed something and from rows that the conversation has shown."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from random import Random
from typing import Any

from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import join_text
from thinkingbox.domain.generation.demo_guide import DemoGuide
from thinkingbox.runner.demos.player import Player
from thinkingbox.runner.demos.speech.templates import FIELD, choose, fill, with_known_parts
from thinkingbox.runner.demos.speech.voices import voice_for

_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(T[\d:.+Z-]+)?")
_CODE = re.compile(r"[a-z]+(_[a-z]+)+")


@dataclass(frozen=True)
class Action:
    """One write. Its `fields` are its arguments, and `row`, which is the id of the row that it wrote."""

    tool: str
    fields: Json
    is_overwritten: bool = False
    """Whether a later call has overwritten some of it, so that there may be nothing left to tell."""

    @classmethod
    def of(cls, event: Event) -> "Action":
        assert event.call
        tool, arguments = event.call
        inserted = [effect.key for effect in event.effects if effect.action == "insert"]
        named = [effect.key for effect in event.effects if effect.key in arguments.values()]
        return cls(tool, arguments | {"row": (inserted or named or [event.effects[0].key])[0]})


class Narrator:
    """Words the actions of one message. `required` holds the values that the policy requires it to state."""

    def __init__(self, player: Player, guide: DemoGuide, random: Random, required: Collection[Any] = ()) -> None:
        self._player = player
        self._guide = guide
        self._random = random
        self._required = required
        self._voice = voice_for(player.task.setting.language)
        self._turns = player.task.brief.turns()
        self._names: dict[str, str] = {}
        self.stated: set[Any] = set()
        """The required values that the clauses so far hold."""

    def clauses(self, actions: Sequence[Action]) -> list[str]:
        """Return the clauses for these actions. Actions that have the same wording share a clause."""
        chosen: dict[str, str] = {}
        groups: dict[str, list[Json]] = {}
        for action in actions:
            fields = {"tool": action.tool} | action.fields
            lookup = partial(self._words, fields)
            templates = self._templates_for(action)
            wordings = [chosen.setdefault(template, choose(template, self._random)) for template in templates]
            kept = [clause for wording in wordings if (clause := with_known_parts(wording, lookup))]
            if any(templates) and not kept and not action.is_overwritten:  # A write must not go untold by accident.
                kept = [str(with_known_parts(self._voice.unworded_action, lookup))]
            for clause in kept:
                groups.setdefault(clause, []).append(fields)
        return [
            self._merge(template, like) for template, group in groups.items() for like in self._sort(template, group)
        ]

    def name_of(self, row_id: str) -> str | None:
        """Return what to call a row, or None if it has not been shown."""
        if row_id not in self._player.shown.ids and not self._player.shown.has(row_id):
            return None
        if row_id not in self._names:
            table, row = self._player.rows.get(row_id, ("", {}))
            lookup = partial(self._words, row, is_stored=True)
            own = fill(self._guide.names.get(table, ""), lookup, self._random)
            if self._is_user(row):
                own = self._voice.you
            self._names[row_id] = own or join_text([table.replace("_", " "), row_id]).strip()
        return self._names[row_id]

    def names_of(self, row_ids: Sequence[str]) -> str | None:
        """Return a list of rows in words, or None if there are none or one has not been shown."""
        names = [self.name_of(row_id) for row_id in row_ids]
        if not names or None in names:
            return None
        return self._voice.listed(list(dict.fromkeys(map(str, names))))

    def _is_user(self, row: Json) -> bool:
        """Tell whether a row is the user's own. The address tells them from a namesake."""
        return bool(row.get("email")) and any(row["email"] == turn.facts.get("email") for turn in self._turns)

    def _templates_for(self, action: Action) -> Sequence[str]:
        fitting = []
        for key, templates in self._guide.actions.items():
            tool, *conditions = key.split()
            if tool == action.tool and all(self._holds(action.fields, condition) for condition in conditions):
                fitting.append((len(conditions), [templates] if isinstance(templates, str) else templates))
        return max(fitting, key=lambda each: each[0])[1] if fitting else [self._voice.unworded_action]

    def _holds(self, fields: Json, condition: str) -> bool:
        """Test a condition such as `reason=late` or `miles>0`."""
        if ">" in condition:
            path, least = condition.split(">")
            return bool((self._follow(fields, path) or 0) > int(least))
        path, value = condition.split("=")
        return str(self._follow(fields, path)) == value

    def _sort(self, template: str, group: list[Json]) -> list[list[Json]]:
        """Divide actions with one wording into sets that differ in at most one field, which their clause then lists."""
        names = [name for name in FIELD.findall(template) if "/" not in name or ":" in name]
        differing = [name for name in names if len({self._words(fields, name) for fields in group}) > 1]
        listable = [name for name in differing if "#" not in template or name.endswith(":stated")]
        listable = [name for name in listable if "/" not in name and not name.endswith(":owner")]
        fixed = [name for name in differing if name not in listable[:1]]
        sets: dict[tuple[str | None, ...], list[Json]] = {}
        for fields in group:
            sets.setdefault(tuple(self._words(fields, name) for name in fixed), []).append(fields)
        return list(sets.values())

    def _merge(self, template: str, group: list[Json]) -> str:
        """Fill a template for several actions at once."""

        def words_for(field: re.Match[str]) -> str:
            name = field[1]
            each = [str(self._words(fields, name, len(group))) for fields in group]
            if not name.endswith(":stated"):
                return self._voice.listed(list(dict.fromkeys(each)))
            self.stated.update(_unsigned(self._follow(fields, name.removesuffix(":stated"))) for fields in group)
            return self._voice.listed(each)

        return FIELD.sub(words_for, template)

    def _follow(self, fields: Json, path: str) -> Any:
        """Return the value at a path such as `item_id.order_id.status`, which goes from each id to its row."""
        first, *columns = path.split(".")
        value = fields.get(first)
        for column in columns:
            value = self._player.rows.get(str(value), ("", {}))[1].get(column)
        return value

    def _words(self, fields: Json, field: str, count: int = 1, *, is_stored: bool = False) -> str | None:
        """Return the words for a field, or None if it has no value that the agent could know."""
        if "/" in field and ":" not in field:
            one, many = field.split("/")
            return one if count == 1 else many.replace("#", self._voice.count(count))
        path, _, style = field.partition(":")
        value = self._follow(fields, path)
        if value is None or value == "":
            return None
        if isinstance(value, str) and (is_stored or "." in path) and not self._player.shown.has(value):
            return None
        if style == "stated" and _unsigned(value) not in self._required:
            return None
        if style == "owner":
            return self._voice.possessive(self._text(path, str(value)) or str(value))
        if "/" in style:
            return style.split("/")[0 if _unsigned(value) == 1 else 1]
        if isinstance(value, int):
            return self._number(path, style, abs(value))
        if style or path == "id":
            return str(value)
        if isinstance(value, list):
            return self._voice.listed([self._text(path, str(item)) or str(item) for item in value])
        return self._text(path, str(value))

    def _number(self, path: str, style: str, number: int) -> str:
        if path.endswith(("cents", "_fen")):
            return self._voice.money(number)
        return f"{number:02}" if style == "02" else f"{number:,}"

    def _text(self, path: str, text: str) -> str | None:
        if text in self._player.rows:
            return self.name_of(text)
        if day := _DAY.fullmatch(text):
            return self._voice.day(date.fromisoformat(day[1]), self._player.task.now.date())
        column = path.rpartition(".")[2]
        if f"{column}={text}" in self._guide.values:
            return self._guide.values[f"{column}={text}"]
        return text.replace("_", " ") if _CODE.fullmatch(text) else text


def _unsigned(value: Any) -> Any:
    return abs(value) if isinstance(value, int) else value
