"""The plan of a run: its tasks, agent, user, judge and limits. It is stored with the run, so its fields are a format."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import PositiveInt

from thinkingbox.base.records.conventions import Conventions, ModelConventions, UserPrompt
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json, Record, absent_if_none, canonical_json, digest, flatten_items
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.usage import Role, Usage, total_cost

Isolation = Literal["memory", "process", "docker"]
ScorePart = Literal["tasks", "hints", "agent", "user", "judge", "limits"]
EXTRA_STEPS = 10
"""The default of `Limits.extra_steps`. A thorough agent takes up to six times as many steps as the reference."""
EXTRA_SECONDS = 180.0
"""The default of `Limits.extra_seconds`, which is half a minute for each step of such an agent."""


@dataclass(frozen=True)
class ShapesScore:
    """Marks a field whose value changes what a run measures. `plan_differences` compares plans by these marks."""

    label: str
    """What messages call the field. `{owner}` stands for the label of the field that holds this record."""
    part: ScorePart | None = None
    """What the field describes. The fields of a nested record take the part of the field that holds it."""
    key: Callable[[Any], object] | None = None
    """Returns what to compare, where that is not the whole value."""


class Limits(Record):
    """The limits of one trial. None means no limit."""

    max_steps: Annotated[int, ShapesScore("--max-steps")] = 200
    """The most tool calls and messages together. A reference solution takes under 70, unless its task is live."""
    timeout: Annotated[float | None, ShapesScore("--timeout")] = None
    """Seconds of the agent's own time."""
    max_trial_cost: Annotated[float | None, ShapesScore("--max-trial-cost")] = None
    """US dollars that the agent's model may spend."""
    extra_steps: Annotated[int | None, ShapesScore("the growth of --max-steps with a live task's size")] = None
    """How many steps a live task adds to `max_steps` for each call of its reference solution."""
    extra_seconds: Annotated[float | None, ShapesScore("the growth of --timeout with a live task's size")] = None
    """How many seconds a live task adds to `timeout` for each call of its reference solution."""

    def for_task(self, task: Task) -> Self:
        """Return the limits of a trial of this task. Only a live task's follow its size."""
        return self.for_length(0 if task.level is None else task.solution.length)

    def for_length(self, calls: int) -> Self:
        """Return the limits for a live task whose reference solution makes this many calls."""
        grown = {
            "max_steps": self.max_steps + (self.extra_steps or 0) * calls,
            "timeout": self.timeout and self.timeout + (self.extra_seconds or 0) * calls,
        }
        return self.model_copy(update=grown | {"extra_steps": None, "extra_seconds": None})


class Price(Record):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float


class ModelSpec(Record):
    """All that another process needs to reach a model, except the API key, which is never stored."""

    name: Annotated[str, ShapesScore("{owner}")]
    settings: Annotated[Json, ShapesScore("{owner}'s setting")] = {}
    """Fields of every request, in the provider's own spelling."""
    base_url: str | None = None
    price: Price | None = None
    """A price that replaces the published one."""
    headers: dict[str, str] = {}
    """Extra headers. A value names the variable that holds it, such as `Bearer $GATEWAY_TOKEN`."""
    defaults: list[str] = []
    """The paths of the settings that the harness or the suite chose, such as `thinking.display`."""
    conventions: ModelConventions = ModelConventions()
    """How an external benchmark's harness speaks to a model in this role."""
    as_served: bool = False
    """Whether a small context window or a missing tool parser fails trials instead of stopping the run."""

    @property
    def scored_settings(self) -> Json:
        """The settings that can shape a score: all but those that control streaming."""
        return {name: value for name, value in self.settings.items() if name not in ("stream", "stream_options")}

    def differing_setting(self, other: "ModelSpec") -> tuple[str, str, str] | None:
        """Return the path of a scored setting in which the two differ, and the value of each as text."""
        ours, theirs = dict(flatten_items(self.scored_settings)), dict(flatten_items(other.scored_settings))
        differing = [path for path in ours | theirs if ours.get(path) != theirs.get(path)]
        if not differing:
            return None
        # A default follows from what the user chose, so it is the less telling difference.
        path = min(differing, key=lambda path: path in self.defaults or path in other.defaults)
        here, there = (canonical_json(side[path])[:120] if path in side else "not set" for side in (ours, theirs))
        return path, here, there


AgentKind = Literal["baseline", "model", "function", "command", "image", "player", "experiment"]


class AgentSpec(ModelSpec):
    """The agent under test. The fields that it takes from `ModelSpec`, except `name` and `price`, are a model's."""

    kind: Annotated[AgentKind, ShapesScore("the kind of agent")]
    directory: str | None = None
    """The folder in which a function is looked for, or a command is run."""
    version: Annotated[str | None, ShapesScore("the digest of the agent's code")] = None
    """A digest of a function or command and of the local code that it uses, or an image's id."""
    model: Annotated[ModelSpec | None, ShapesScore("the image's model", key=lambda model: model and model.name)] = None
    """The model that an image may reach."""
    say_stdout: Annotated[bool, ShapesScore("--say-stdout")] = False
    """Whether a program's stdout counts as its last message even if it has used `message_user`."""
    confined: bool = False
    """Whether the answers were hidden from this command in every trial. A worker that cannot hide them is refused."""

    @property
    def full_name(self) -> str:
        """The name, with an image's model, since each model makes the image a different agent."""
        return f"{self.name} with {self.model.name}" if self.model else self.name

    @property
    def label(self) -> str:
        """The name as reports show it, with a note on the kind of agent."""
        notes = {
            "baseline": " (scripted baseline, not a model)",
            "player": " (through `play` or `serve`)",
            "image": f" (an image, with {self.model.name})" if self.model else " (an image)",
            "experiment": " (an experiment, all levels together)",
        }
        return self.name + notes.get(self.kind, "")

    @property
    def is_custom(self) -> bool:
        """Whether this is a custom agent, whose requests the harness does not make."""
        return self.kind in ("function", "command", "image", "player")

    @property
    def can_report(self) -> bool:
        """Whether this agent can report what it spends. An image is not trusted to."""
        return self.kind in ("function", "command")

    def cost_of(self, usage: Mapping[Role, Usage]) -> float | None:
        """Return the cost of an attempt of this agent's, or None if a part is unknown or was not reported."""
        if self.is_custom and "agent" not in usage:
            return None
        return total_cost(usage.values())

    @property
    def is_unconfined(self) -> bool:
        """Whether the agent could have read the answers. A model and an image see nothing of the machine."""
        return self.kind in ("function", "player") or (self.kind == "command" and not self.confined)


@dataclass(frozen=True)
class UserSpec:
    """Who plays the user. `Plan.user_spec` derives this from the stored fields, and `make_user` makes the user."""

    model: ModelSpec | None
    """The model that plays the user, or None for the scripted user."""
    persona: str | None
    """A model user's manner of writing, or `mixed` for each in turn."""
    solo: bool
    """Whether the agent holds the user's tools too."""
    prompt: UserPrompt | None
    """An external benchmark's prompt for a model user, which replaces ours."""

    @property
    def is_scripted(self) -> bool:
        return self.model is None

    @property
    def control(self) -> Control:
        if self.solo:
            return "solo"
        return "guided" if self.is_scripted else "user"

    @property
    def holds_tools(self) -> bool:
        """Whether the user calls the user's tools unaided, as only a model can."""
        return self.control == "user"

    @property
    def label(self) -> str:
        """The user as reports name it, such as `scripted` or `openai/NAME (novice), with --solo`."""
        name = f"{self.model.name} ({self.persona})" if self.model else "scripted"
        return f"{name}, with --solo" if self.solo else name


class Arm(Record):
    """One combination of an experiment's levels."""

    levels: dict[str, str]
    agent: AgentSpec
    system_prompt: str = ""


class GitState(Record):
    """The state of a git repository."""

    commit: str
    branch: str | None = None
    dirty: bool = False
    """Whether a tracked file had changes that were not committed."""


class ToolDigest(Record):
    """Digests of a tool's description and schema, from which `compare` tells what was edited."""

    description: str
    input_schema: str

    @classmethod
    def of(cls, tool: ToolSpec) -> Self:
        return cls(description=digest(tool.description), input_schema=digest(tool.input_schema))


class OtherRun(Record):
    """What a run keeps of the one that it is run `--against`, so that it never needs that run's folder again."""

    run: str
    label: str
    """The other run as reports name it."""
    trials: PositiveInt
    """How many of its trials of each task count."""
    passes: dict[str, int]
    """Its passes on each paired task, by the id that the task has in this run. Empty until the tasks are built."""


class Precision(Record):
    """When a run with `--precision` stops. It runs in rounds, and round r is trial r of every task."""

    points: float
    """The margin of error to reach, in percentage points."""
    against: OtherRun | None = None
    stopped_after: PositiveInt | None = None
    """The round after which the run stopped, once it has."""


class Plan(Record):
    """Everything that decides which trials a run has, and how each is run."""

    suite: Annotated[str, ShapesScore("the suite", "tasks")]
    suite_version: str | None = None
    """The version of the suite's manifest, or None if some of the tasks are not in it."""
    suite_name: str | None = None
    """The name of a folder suite or an external benchmark, which bring their own tools. `suite` is then its location."""
    departures: list[str] = []
    """The ways in which this run differs from a run of an external benchmark's own harness."""
    conventions: Conventions = Conventions()
    """The conventions of an external benchmark's harness, as they were when the run began."""
    tasks: Annotated[list[str], ShapesScore("the choice of tasks", "tasks", key=lambda ids: " ".join(sorted(ids)))] = []
    """The ids of the selected tasks. The store holds each task once it has been built."""
    unselected: list[str] = []
    """The other tasks of a folder suite, so that `compare` does not take them for added or removed."""
    tools: dict[str, ToolDigest] = {}
    """The tools that a folder suite defines in Python. A server's tools are in its tasks' setting."""
    positions: dict[str, str] = {}
    """The id that each number, such as `shop-001`, stood for when the run began, in a suite with no manifest."""
    fresh: Annotated[str | None, ShapesScore("the --fresh seed", "tasks")] = None
    """The seed of the private twins, if the run used them."""
    trials: PositiveInt
    seed: Annotated[int, ShapesScore("--seed", "tasks")]
    agent: Annotated[AgentSpec, ShapesScore("the agent", "agent")]
    by_default: bool = False
    """Whether the default baseline ran because no agent was named."""
    system_prompt: Annotated[str, ShapesScore("the system prompt", "agent")] = ""
    """Text that is added to each task's instructions."""
    hints: Annotated[bool, ShapesScore("--hints", "hints")] = False
    """Whether the agent is told where to look for a live task's hazards. Such a run is a control, and not a result."""
    arms: list[Arm] = []
    """An experiment's arms, one for each combination of levels. Each trial runs one of them in place of `agent`."""
    user: Annotated[ModelSpec | None, ShapesScore("the user model", "user")] = None
    """The stored form of `user_spec`, together with `persona` and `solo`."""
    persona: Annotated[str | None, ShapesScore("the persona", "user")] = None
    solo: Annotated[bool, ShapesScore("--solo", "user")] = False
    judge: Annotated[ModelSpec | None, ShapesScore("the judge", "judge")] = None
    limits: Annotated[Limits, ShapesScore("the limits", "limits")]
    stop_on_fail: bool = False
    precision: Precision | None = absent_if_none()
    """The rule by which the run may stop before it has all its `trials`."""
    budget: float | None = None
    """US dollars for the whole run, however often it is resumed."""
    concurrency: PositiveInt = 16
    isolation: Isolation = "memory"
    """The isolation at the latest start or resumption. It has no part in a verdict."""
    folder: str | None = None
    """The run's folder at its latest start or resumption, so that every worker can hide it from a command."""
    max_retries: int = 5
    name: str | None = None
    """What the user calls this run."""
    git: GitState | None = None
    """The repository in which the run began, if it began in one."""
    created: datetime
    version: str
    """The version of thinkingbox that began the run."""
    fingerprint: dict[str, str] = {}
    """A digest of each thing that shapes a score. Two runs measure the same thing only if these agree."""
    regraded: str | None = None
    """The version of thinkingbox that graded the calls again, if one did."""

    @property
    def has_folder_suite(self) -> bool:
        """Whether the suite is a user's own folder, on whichever system the run was made."""
        is_path = PurePosixPath(self.suite).is_absolute() or PureWindowsPath(self.suite).is_absolute()
        return self.suite_name is not None and is_path

    @property
    def last_trial(self) -> int:
        """The number of each task's last trial: `trials`, unless `--precision` has stopped the run sooner."""
        if self.precision and self.precision.stopped_after:
            return self.precision.stopped_after
        return self.trials

    @property
    def user_spec(self) -> UserSpec:
        return UserSpec(self.user, self.persona, self.solo, self.conventions.user_prompt)

    @property
    def control(self) -> Control:
        return self.user_spec.control

    @property
    def factors(self) -> dict[str, list[str]]:
        """The levels of each of an experiment's factors."""
        names = self.arms[0].levels if self.arms else {}
        return {name: list(dict.fromkeys(arm.levels[name] for arm in self.arms)) for name in names}

    @property
    def arm_plans(self) -> list["Plan"]:
        """One plan for each arm of an experiment, as if that arm ran alone. Any other plan gives only itself."""
        return [self.for_levels(arm.levels) for arm in self.arms] or [self]

    def for_levels(self, levels: Mapping[str, str]) -> "Plan":
        """Return the plan of the arm with these levels, or this plan if it has no such arm."""
        for arm in self.arms:
            if arm.levels == levels:
                return self.model_copy(update={"agent": arm.agent, "system_prompt": arm.system_prompt, "arms": []})
        return self

    def agent_for_levels(self, levels: Mapping[str, str]) -> AgentSpec:
        return next((arm.agent for arm in self.arms if arm.levels == levels), self.agent)

    @property
    def has_custom_agent(self) -> bool:
        return any(arm.agent.is_custom for arm in self.arms) or self.agent.is_custom

    @property
    def has_unconfined_agent(self) -> bool:
        return any(arm.agent.is_unconfined for arm in self.arms) or self.agent.is_unconfined

    @property
    def uses_docker(self) -> bool:
        return self.isolation == "docker" or any(arm.agent.kind == "image" for arm in self.arm_plans)

    @property
    def models(self) -> dict[Role, ModelSpec]:
        """The model of each role that the harness itself calls."""
        agent = self.agent if self.agent.kind == "model" else None
        specs: dict[Role, ModelSpec | None] = {"agent": agent, "user": self.user, "judge": self.judge}
        return {role: spec for role, spec in specs.items() if spec}
