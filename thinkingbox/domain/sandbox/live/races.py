"""Decides when the changes that other people make land. Only the agent's calls decide that, and never the clock.

A race starts when the agent first asks for a watched row, and that read shows the row as it was. The change lands
before the next read of the row, or `FRESH_FOR_CALLS` calls later. If the agent writes a guarded row sooner, or without
having looked, the change lands first and the write is refused, as a real system refuses a write to a record that has
just changed. So the change always comes before the write, and an agent that reads again just before it writes sees it.
"""

from collections.abc import Iterable, Sequence

from thinkingbox.base.records.effects import Effect
from thinkingbox.base.records.live import JUST_CHANGED, Race

FRESH_FOR_CALLS = 3
CHANGED_MEANWHILE = "Nothing was done: {by} {changed} {rows}. Read it again, and repeat this call if it still applies."


class PendingRaces:
    """The races of one trial that have not landed. Each `take` method removes and returns those that land now."""

    def __init__(self, races: Sequence[Race]) -> None:
        self._races = dict(enumerate(races))
        self._calls = 0
        self._started_at: dict[int, int] = {}

    def __bool__(self) -> bool:
        return bool(self._races)

    def take_before_call(self) -> list[Race]:
        self._calls += 1
        return self._take(number for number, at in self._started_at.items() if self._calls - at > FRESH_FOR_CALLS)

    def take_after_read(self, asked: str, answer: str) -> list[Race]:
        """Start the races whose rows a read asks for, and take those whose rows it meets for the second time."""
        landing = []
        for number, race in self._races.items():
            if number in self._started_at:
                if any(row in asked or row in answer for row in race.watched):
                    landing.append(number)
            elif any(row in asked for row in race.watched):
                self._started_at[number] = self._calls
        return self._take(landing)

    def take_before_write(self, touched: str) -> list[Race]:
        """Take the races that guard a row which a write names."""
        return self._take(number for number, race in self._races.items() if any(row in touched for row in race.guarded))

    def take_before_commit(self, effects: Sequence[Effect]) -> list[Race]:
        """Take the races that guard a row which a write has changed, or that point to a row which it has deleted."""
        deleted = [effect.key for effect in effects if effect.action == "delete"]
        orphaned = [number for number, race in self._races.items() if any(row in str(race.effects) for row in deleted)]
        return self._take(orphaned) + self.take_before_write(" ".join(effect.key for effect in effects))

    def _take(self, numbers: Iterable[int]) -> list[Race]:
        return [self._races.pop(number) for number in list(numbers) if number in self._races]


def refusal_for(races: Sequence[Race]) -> str:
    rows = dict.fromkeys(row for race in races for row in race.watched)
    return CHANGED_MEANWHILE.format(by=races[0].by, changed=JUST_CHANGED, rows=", ".join(rows))
