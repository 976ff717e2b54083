"""Plays the agent's side of a demonstration, and keeps track of what it has been shown and has changed."""

from collections.abc import Sequence

from thinkingbox.base.records.events import END_CONVERSATION, Event, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.solution import Step
from thinkingbox.episode.episode import Episode
from thinkingbox.runner.demos.grounding import Shown


class NotDemonstrated(Exception):
    """A task could not be demonstrated."""


class Player:
    def __init__(self, episode: Episode, tools: Sequence[ToolSpec]) -> None:
        self._episode = episode
        self.task = episode.task
        self.tools = tools
        self.shown = Shown(episode.instructions, tools)
        self._noted = 0
        self._take_note()
        self.rows: dict[str, tuple[str, Json]] = {
            key: (table, row) for table, rows in self.task.start.items() for key, row in rows.items()
        }
        """The table and the latest content of each row, by its id."""
        for effect in (effect for race in self.task.races for effect in race.effects):
            self.rows.setdefault(effect.key, (effect.table, effect.after or {}))

    async def take(self, step: Step) -> Event:
        """Make a step's call, and return its event."""
        self._require_open()
        position = len(self._episode.events)
        result = await self._episode.call(str(step.tool), step.arguments)
        self._require_open()
        if result.error != step.error:
            raise NotDemonstrated(f"{step.call[0]} did not go as planned: {result.text[:200]}")
        event = self._episode.events[position]
        self._take_note()
        for effect in event.effects:
            self.rows[effect.key] = (effect.table, effect.after or effect.before or {})
        return event

    async def say(self, text: str) -> None:
        self._require_open()
        await self._episode.say(text)
        self._take_note()

    async def leave(self) -> None:
        """End the conversation, unless the user has left."""
        if not self._episode.ended:
            await self._episode.call(END_CONVERSATION, {})
        if not self._episode.ended:
            raise NotDemonstrated("The user had more to say at the end.")

    def _take_note(self) -> None:
        for event in self._episode.events[self._noted :]:
            self.shown.add(event)
        self._noted = len(self._episode.events)

    def _require_open(self) -> None:
        if self._episode.ended:
            raise NotDemonstrated(f"The chat ended early. {self._episode.events[-1].text}")
