"""A tool is a plain typed function whose docstring is written for the agent."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, get_args, get_type_hints

from pydantic import ConfigDict, ValidationError, create_model

from thinkingbox.base.errors import AuthoringError
from thinkingbox.base.languages import Phrases
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.text import joined
from thinkingbox.domain.sandbox.arguments import explain, flatten, tidy
from thinkingbox.domain.sandbox.db import Db, Refusal
from thinkingbox.domain.sandbox.tables import Graded, grading_of

P = ParamSpec("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Tool(Generic[P, R]):
    function: Callable[Concatenate[Db, P], R]
    writes: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    def __call__(self, db: Db, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(db, *args, **kwargs)


def tool(*, writes: bool = False) -> Callable[[Callable[Concatenate[Db, P], R]], Tool[P, R]]:
    """Make a tool of a function. Its first parameter is the `Db`, and the agent supplies the others."""
    return lambda function: Tool(function, writes)


@dataclass(frozen=True)
class Choices:
    """Marks an argument of a shared tool whose values each sandbox lists under this name."""

    name: str


class ServedTool:
    """A tool as one sandbox offers it."""

    def __init__(
        self, source: Tool[..., Any], choices: Mapping[str, Sequence[str]], phrases: Phrases, about: str = ""
    ) -> None:
        if not (about := about or source.function.__doc__ or ""):
            raise AuthoringError(f"The tool {source.name} needs a docstring: it is all that the agent knows of it.")
        self.function, self._phrases = source.function, phrases
        hints = get_type_hints(source.function, include_extras=True)
        fields: dict[str, Any] = {
            name: (_resolve(hints[name], choices), ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in list(inspect.signature(source.function).parameters.items())[1:]
        }
        self._model = create_model(source.name, __config__=ConfigDict(coerce_numbers_to_str=True), **fields)
        self.grading: dict[str, Graded] = {name: grading_of(field) for name, field in self._model.model_fields.items()}
        self.spec = ToolSpec(
            name=source.name,
            description=joined(" ".join(line.split()) for line in about.splitlines() if line.strip()),
            input_schema=flatten(self._model.model_json_schema()),
            writes=source.writes,
        )

    def parse(self, arguments: Json) -> dict[str, Any]:
        try:
            return dict(vars(self._model.model_validate(tidy(arguments, self.spec.input_schema, self._phrases))))
        except (Refusal, ValidationError) as error:
            problem = explain(error, self._phrases) if isinstance(error, ValidationError) else error
            raise Refusal(self._phrases.invalid_arguments.format(tool=self.spec.name, problem=problem)) from None


def _resolve(annotation: Any, choices: Mapping[str, Sequence[str]]) -> Any:
    members = get_args(annotation)
    for member in members:
        if isinstance(member, Choices):
            if member.name not in choices:
                raise AuthoringError(f"The sandbox must list its choices for {member.name!r}.")
            return Annotated[Literal[tuple(choices[member.name])], *members[1:]]
    if len(members) == 2 and members[1] is type(None):
        return _resolve(members[0], choices) | None
    return annotation
