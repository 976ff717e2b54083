"""The options of a run, which are both the flags of `eval` and the arguments of `evaluate`.

`launch.py` parses them once, into a `Plan` and an `Execution`.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.plan import Isolation

T = TypeVar("T")

_Names = Annotated[Sequence[str] | str, BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
_Amount = Annotated[float, Field(ge=0)]


class Options(TypedDict, total=False):
    tasks: _Names
    suite: str | Path
    domains: _Names
    levels: Sequence[int] | int
    limit: PositiveInt
    fresh: str | int
    seed: int
    trials: PositiveInt
    precision: float
    against: Path | str

    model: str
    base_url: str
    headers: _Names
    temperature: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    reasoning_effort: str
    max_tokens: PositiveInt
    settings: Mapping[str, Any]
    as_served: bool
    agent_command: str
    agent_image: str
    say_stdout: bool
    confine: bool
    system_prompt: str
    hints: bool
    user_model: str
    user_base_url: str
    user_headers: _Names
    user_settings: Mapping[str, Any]
    persona: str
    solo: bool
    judge_model: str
    judge_base_url: str
    judge_headers: _Names
    judge_settings: Mapping[str, Any]

    max_steps: PositiveInt
    timeout: _Amount
    max_trial_cost: _Amount
    budget: _Amount
    prices: Mapping[str, str]
    stop_on_fail: bool

    concurrency: PositiveInt
    workers: PositiveInt
    isolation: Isolation
    scheduler: str
    max_retries: NonNegativeInt
    name: str
    output: Path | str
    resume: Path | str


AGENT_OPTIONS = frozenset({"model", "agent_command", "agent_image"})
AgentOption = str | Callable[[Any], Any] | None
"""A baseline's name, `module:function`, or the function itself."""


def read_options(given: Mapping[str, Any]) -> Options:
    """Validate a run's options, or raise `InputError`. An option whose value is None counts as not given."""
    return read_typed_options(Options, given)


def read_typed_options(kind: type[T], given: Mapping[str, Any]) -> T:
    """Validate options against `kind`, a `TypedDict`. An option whose value is None counts as not given."""
    for name in given:
        if name not in kind.__annotations__:
            raise InputError(unknown_name_message("option", name, kind.__annotations__))
    try:
        return TypeAdapter(kind).validate_python({name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"The option {problem['loc'][0]}: {problem['msg']}.") from None
