"""What a run sets out to do."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from pydantic import PositiveInt

from thinkingbox.base.records.conventions import Conventions, ModelConventions
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.serialization import Json, Record, canonical, leaves
from thinkingbox.base.records.usage import Role

Isolation = Literal["memory", "process", "docker"]


class Limits(Record):
    max_steps: int = 200
    """Tool calls and messages together. A reference solution takes under 70."""
    timeout: float | None = None
    """Seconds of the agent's own time."""
    max_trial_cost: float | None = None
    """US dollars that the agent's model may spend."""


class Price(Record):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float


class ModelSpec(Record):
    """Enough to reach a model from another process. It never holds a key."""

    name: str
    settings: Json = {}
    """Fields of every request, in the provider's own spelling."""
    base_url: str | None = None
    price: Price | None = None
    """In place of the published one."""
    headers: dict[str, str] = {}
    """Extra headers. A value names the variable that holds it, such as `Bearer $GATEWAY_TOKEN`."""
    defaults: list[str] = []
    """The paths of the settings that the harness or the suite chose, such as `thinking.display`. The user chose the rest."""
    conventions: ModelConventions = ModelConventions()
    """How an outside benchmark's own harness speaks to a model in this role."""
    as_served: bool = False
    """A small context window or a missing tool parser fails trials, and does not stop the run."""

    @property
    def scored_settings(self) -> Json:
        """The settings that can shape a score, which are all but those on how an answer travels."""
        return {name: value for name, value in self.settings.items() if name not in ("stream", "stream_options")}

    def setting_unlike(self, other: "ModelSpec") -> tuple[str, str, str] | None:
        """Return the path of a scored setting in which the two differ, and the value of each as text."""
        ours, theirs = dict(leaves(self.scored_settings)), dict(leaves(other.scored_settings))
        differing = [path for path in ours | theirs if ours.get(path) != theirs.get(path)]
        if not differing:
            return None
        # A default follows from what the user chose, so it is the less telling difference.
        path = min(differing, key=lambda path: path in self.defaults or path in other.defaults)
        here, there = (canonical(side[path])[:120] if path in side else "not set" for side in (ours, theirs))
        return path, here, there


class AgentSpec(ModelSpec):
    kind: Literal["baseline", "model", "function", "command", "image", "player", "experiment"]
    directory: str | None = None
    """Where a function is looked for, or a command is run."""
    version: str | None = None
    """A digest of a function's or a command's program and of the user's own code that it uses; or an image's id."""
    model: ModelSpec | None = None
    """The one that an image may reach."""
    say_stdout: bool = False
    """A program's stdout is its last message even if it has used `message_user`."""
    confined: bool = False
    """The answers were hidden from this command in every trial. A worker that cannot hide them takes no trial."""

    @property
    def full_name(self) -> str:
        """One image is another agent with each model."""
        return f"{self.name} with {self.model.name}" if self.model else self.name

    @property
    def label(self) -> str:
        notes = {
            "baseline": " (scripted baseline, not a model)",
            "player": " (through `play` or `serve`)",
            "image": f" (an image, with {self.model.name})" if self.model else " (an image)",
            "experiment": " (an experiment, all levels together)",
        }
        return self.name + notes.get(self.kind, "")

    @property
    def is_custom(self) -> bool:
        """The agent is somebody's own code, so what it spends cannot be seen."""
        return self.kind in ("function", "command", "image", "player")

    @property
    def is_unconfined(self) -> bool:
        """The agent could have read the answers. A model and an image see nothing of the machine."""
        return self.kind in ("function", "player") or (self.kind == "command" and not self.confined)


class Arm(Record):
    """One combination of an experiment's levels."""

    levels: dict[str, str]
    agent: AgentSpec
    system_prompt: str = ""


class Plan(Record):
    suite: str
    suite_version: str | None = None
    """Of the suite's manifest. None if some of the tasks are not in it."""
    suite_name: str | None = None
    """Of a suite that brings its own tools: one in a folder, or another benchmark. `suite` is then its place."""
    departures: list[str] = []
    """Where the run is not as that benchmark's own harness would make it."""
    conventions: Conventions = Conventions()
    """Of that benchmark's own harness, as they were when the run began."""
    tasks: list[str] = []
    """The ids that were selected. The store holds each task once it has been built."""
    positions: dict[str, str] = {}
    """For tasks that no manifest numbers, the id that each number such as `shop-001` stood for when the run was made."""
    fresh: str | None = None
    """The seed of the private twins, if the run used them."""
    trials: PositiveInt
    seed: int
    agent: AgentSpec
    by_default: bool = False
    """No agent was named, so the default baseline ran."""
    system_prompt: str = ""
    """Added to each task's instructions."""
    arms: list[Arm] = []
    """An experiment has one for every combination of levels, and each trial runs one in place of `agent`."""
    user: ModelSpec | None = None
    """None for the scripted user."""
    persona: str | None = None
    solo: bool = False
    """The agent holds the user's tools too."""
    judge: ModelSpec | None = None
    limits: Limits
    stop_on_fail: bool = False
    budget: float | None = None
    """US dollars for the whole run, over all its resumptions."""
    concurrency: PositiveInt = 16
    isolation: Isolation = "memory"
    """Of the latest start. It has no part in a verdict."""
    folder: str | None = None
    """Where the run was at its latest start, so that every worker can hide it from a command."""
    max_retries: int = 5
    created: datetime
    version: str
    """Of thinkingbox."""
    fingerprint: dict[str, str] = {}
    """A digest of each thing that shapes a score. Two runs measure the same thing only if these agree."""
    regraded: str | None = None
    """The version of thinkingbox that graded the calls again, if one did."""

    @property
    def control(self) -> Control:
        return "solo" if self.solo else "user" if self.user else "guided"

    @property
    def factors(self) -> dict[str, list[str]]:
        names = self.arms[0].levels if self.arms else {}
        return {name: list(dict.fromkeys(arm.levels[name] for arm in self.arms)) for name in names}

    @property
    def by_arm(self) -> list["Plan"]:
        """The plan of a run of each arm alone. Any other run is its own one arm."""
        return [self.under(arm.levels) for arm in self.arms] or [self]

    def under(self, levels: Mapping[str, str]) -> "Plan":
        for arm in self.arms:
            if arm.levels == levels:
                return self.model_copy(update={"agent": arm.agent, "system_prompt": arm.system_prompt, "arms": []})
        return self

    def agent_under(self, levels: Mapping[str, str]) -> AgentSpec:
        return next((arm.agent for arm in self.arms if arm.levels == levels), self.agent)

    @property
    def has_custom_agent(self) -> bool:
        return any(arm.agent.is_custom for arm in self.arms) or self.agent.is_custom

    @property
    def has_unconfined_agent(self) -> bool:
        return any(arm.agent.is_unconfined for arm in self.arms) or self.agent.is_unconfined

    @property
    def uses_docker(self) -> bool:
        return self.isolation == "docker" or any(arm.agent.kind == "image" for arm in self.by_arm)

    @property
    def models(self) -> dict[Role, ModelSpec]:
        specs: dict[Role, ModelSpec | None] = {"agent": self.agent, "user": self.user, "judge": self.judge}
        return {role: spec for role, spec in specs.items() if spec and (role != "agent" or self.agent.kind == "model")}
