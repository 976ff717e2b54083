"""Tools: typed functions whose docstrings are written for the agent."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, get_args, get_type_hints

from pydantic import ConfigDict, ValidationError, create_model

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import join_text
from thinkingbox.domain.sandbox.arguments import describe_validation_error, flatten_schema, repair_argument
from thinkingbox.domain.sandbox.db import Db, Refusal
from thinkingbox.domain.sandbox.tables import Graded, grading_of

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Tool(Generic[P, R]):
    """A function that `@tool` has made into a tool. Another tool can call it with its own `Db`."""

    function: Callable[Concatenate[Db, P], R]
    writes: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, db: Db, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(db, *args, **kwargs)


@cache
def agent_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Return the parameters of a tool's function that the agent supplies."""
    return list(inspect.signature(function).parameters.values())[1:]


def tool(*, writes: bool = False) -> Callable[[Callable[Concatenate[Db, P], R]], Tool[P, R]]:
    """Turn a function into a tool. Its first parameter is the `Db`, and the agent supplies the others.

    The docstring is the description that the agent reads. A tool that changes the database needs `writes=True`.

        @tool(writes=True)
        def renew_loan(db: Db, loan_id: str) -> Loan:
            "Extend a loan by two weeks."
            loan = db.require(Loan, loan_id)
            loan.due += timedelta(days=14)
            return loan
    """
    return lambda function: Tool(function, writes)


@dataclass(frozen=True)
class Choices:
    """An annotation for an argument of a shared tool, whose allowed values each sandbox lists under this name.

    def refer_to_team(db: Db, team: Annotated[str, Choices("team")]) -> Referral: ...

    Sandbox(choices={"team": ["billing", "fraud"]}, ...)
    """

    name: str


class ServedTool:
    """A tool as one sandbox serves it, with its schema and that sandbox's choices."""

    def __init__(
        self, source: Tool[..., Any], choices: Mapping[str, Sequence[str]], phrases: Phrases, description: str = ""
    ) -> None:
        description = description or source.function.__doc__ or ""
        if not description:
            raise AuthoringError(f"The tool {source.name} needs a docstring: it is all that the agent knows of it.")
        self.function = source.function
        self._phrases = phrases
        hints = get_type_hints(source.function, include_extras=True)
        fields: dict[str, Any] = {
            parameter.name: (
                _with_choices(hints[parameter.name], choices),
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for parameter in agent_parameters(source.function)
        }
        self._model = create_model(source.name, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)
        self.grading: dict[str, Graded] = {name: grading_of(field) for name, field in self._model.model_fields.items()}
        self.spec = ToolSpec(
            name=source.name,
            description=join_text(" ".join(line.split()) for line in description.splitlines() if line.strip()),
            input_schema=flatten_schema(self._model.model_json_schema()),
            writes=source.writes,
        )

    def parse(self, arguments: Json) -> dict[str, Any]:
        """Return a call's arguments as Python values, or raise a `Refusal` that says what is wrong with them."""
        try:
            repaired = repair_argument(arguments, self.spec.input_schema, self._phrases)
            return dict(vars(self._model.model_validate(repaired)))
        except (Refusal, ValidationError) as error:
            problem = describe_validation_error(error, self._phrases) if isinstance(error, ValidationError) else error
            raise Refusal(self._phrases.invalid_arguments.format(tool=self.spec.name, problem=problem)) from None


def _with_choices(annotation: Any, choices: Mapping[str, Sequence[str]]) -> Any:
    members = get_args(annotation)
    for member in members:
        if isinstance(member, Choices):
            if member.name not in choices:
                raise AuthoringError(f"The sandbox must list its choices for {member.name!r}.")
            return Annotated[Literal[tuple(choices[member.name])], *members[1:]]
    if len(members) == 2 and members[1] is type(None):
        return _with_choices(members[0], choices) | None
    return annotation
