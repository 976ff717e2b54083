"""What a run sets out to do."""

from datetime import datetime
from typing import Literal

from pydantic import PositiveInt

from thinkingbox.records.data import Json, Record


class Limits(Record):
    max_steps: int = 200
    """Tool calls and messages together. A reference solution takes under 70."""
    timeout: float | None = None
    """Seconds of the agent's own time."""


class AgentSpec(Record):
    """Enough to start the agent in another process. It never holds a key."""

    kind: Literal["baseline", "model", "player"]
    name: str
    settings: Json = {}

    @property
    def label(self) -> str:
        notes = {"baseline": " (scripted baseline, not a model)", "model": "", "player": " (through `play`)"}
        return self.name + notes[self.kind]


class Plan(Record):
    suite: str
    suite_version: str | None = None
    """Of the suite's manifest. None if some of the tasks are not in it."""
    fresh: str | None = None
    """The seed of the private twins, if the run used them."""
    trials: PositiveInt
    seed: int
    agent: AgentSpec
    limits: Limits
    created: datetime
    version: str
    """Of thinkingbox."""
    fingerprint: dict[str, str] = {}
    """A digest of each thing that shapes a score. Two runs measure the same thing only if these agree."""
