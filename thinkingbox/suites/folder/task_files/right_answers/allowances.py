"""Reads `allow`, with which a step says what other values of its arguments are right."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.records.ranges import JsonPath
from thinkingbox.grading.quantities import value_at
from thinkingbox.suites.folder.task_files.playback.call_playback import SourceStep
from thinkingbox.suites.folder.task_files.steps import STEP_KEYS

ReadStep = Callable[[Node], SourceStep]
_KEYS = ("min", "max", "within", "one_of", "same_as")


@dataclass(frozen=True)
class TypedArgument:
    """One argument of one of the steps in a file."""

    step: int
    """The step's index among those that were typed."""
    path: JsonPath
    written_path: JsonPath
    """The way to it from its step's node, with the names as the file spells them."""
    value: Any

    @property
    def name(self) -> str:
        return ".".join(map(str, self.path))


@dataclass
class Allowance:
    """One entry of `allow`: a range, or a list of options."""

    name: str
    node: Node
    parts: dict[str, Node]
    argument: TypedArgument
    repeats: list[TypedArgument] = field(default_factory=list)
    """The arguments of later steps that must have the same value."""

    @property
    def arguments(self) -> list[TypedArgument]:
        return [self.argument, *self.repeats]

    def steps_with(self, steps: Sequence[Node], value: Node) -> list[Node]:
        """Return the steps as they would be if this value had been typed."""
        steps = list(steps)
        for argument in self.arguments:
            steps[argument.step] = _with_node_at(steps[argument.step], argument.written_path, value)
        return steps

    def read_value(self, value: Node, steps: Sequence[Node], read_step: ReadStep) -> Any:
        """Give a value the argument's type."""
        step = read_step(self.steps_with(steps, value)[self.argument.step]).step
        return value_at(step.arguments, self.argument.path)


def read_allowances(steps: Sequence[Node], read_step: ReadStep) -> list[Allowance]:
    allowances: list[Allowance] = []
    for place, node in enumerate(steps):
        parts = node.fields(*STEP_KEYS)
        if "allow" not in parts:
            continue
        step = read_step(node).step
        if step.error or "arguments" not in parts:
            raise parts["allow"].refuse("this is for the `arguments` of a call that succeeds.")
        written = match_name("arguments", node.entries()) or ""
        whole = TypedArgument(place, [], [written], step.arguments)
        for argument, entry in _entries(parts["allow"], whole, parts["arguments"]):
            _add(allowances, argument, entry)
    return allowances


def _entries(allow: Node, parent: TypedArgument, typed: Node) -> Iterator[tuple[TypedArgument, Node]]:
    """Yield each argument that `allow` names, with what it says of it. Names may be nested, or joined by dots."""
    for written, entry in allow.entries().items():
        argument, node = parent, typed
        is_one_name = isinstance(parent.value, dict) and match_name(written, parent.value)
        for name in [written] if is_one_name else written.split("."):
            argument, node = _inner(argument, node, name, entry)
        is_nested = isinstance(argument.value, dict | list) and isinstance(entry.value, dict)
        if is_nested and not any(match_name(key, entry.entries()) for key in ("one_of", "same_as")):
            yield from _entries(entry, argument, node)
        else:
            yield argument, entry


def _inner(argument: TypedArgument, node: Node, name: str, entry: Node) -> tuple[TypedArgument, Node]:
    part: str | int
    written: str | int
    if isinstance(argument.value, dict):
        found = match_name(name, argument.value)
        if found is None:
            hint = "Give it a value under `arguments` first."
            raise entry.error(unknown_name_message("argument", name, argument.value, hint))
        part, written = found, match_name(found, node.entries()) or found
        inner = node.entries()[str(written)]
    elif isinstance(argument.value, list) and name in map(str, range(len(argument.value))):
        part = written = int(name)
        inner = node.items()[part]
    elif isinstance(argument.value, list):
        raise entry.error(f"{argument.name} is a list. Name an item by its position from 0, as in {argument.name}.0.")
    else:
        raise entry.error(f"{argument.name} is a single value, so it has no {name!r}.")
    path, written_path = [*argument.path, part], [*argument.written_path, written]
    return TypedArgument(argument.step, path, written_path, value_at(argument.value, [part])), inner


def _add(allowances: list[Allowance], argument: TypedArgument, entry: Node) -> None:
    if isinstance(entry.value, str):
        raise entry.refuse("give `min` and `max`, `within` or `one_of`, as in `{max: 25}`.")
    parts = {"one_of": entry} if isinstance(entry.value, list) else entry.fields(*_KEYS)
    if len({"min" if key == "max" else key for key in parts}) != 1:
        raise entry.refuse("give exactly one of these: `min` and `max`, `within`, `one_of` or `same_as`.")
    for other in (other for allowance in allowances for other in allowance.arguments if other.step == argument.step):
        if all(ours == theirs for ours, theirs in zip(argument.path, other.path, strict=False)):
            raise entry.error(f"`allow` names {argument.name} twice.")
    if "same_as" in parts:
        _earlier(allowances, argument, parts["same_as"]).repeats.append(argument)
        return
    name = argument.name
    if any(allowance.name == name for allowance in allowances):
        name += f" of step {argument.step + 1}"
    allowances.append(Allowance(name, entry, parts, argument))


def _earlier(allowances: Sequence[Allowance], argument: TypedArgument, same_as: Node) -> Allowance:
    """Return the latest allowance for the argument that `same_as` names."""
    by_name = {allowance.argument.name: allowance for allowance in allowances}
    name = match_name(same_as.text(), by_name)
    if name is None:
        raise same_as.refuse(f"no `allow` above this one frees an argument called {same_as.text()!r}.")
    earlier = by_name[name]
    if earlier.argument.value != argument.value:
        raise same_as.refuse(f"{argument.name} is {argument.value} here, and {name} is {earlier.argument.value}.")
    return earlier


def _with_node_at(node: Node, path: JsonPath, value: Node) -> Node:
    if not path:
        return replace(value, name=node.name)
    first = path[0]
    if isinstance(first, str):
        return replace(node, value=node.entries() | {first: _with_node_at(node.entries()[first], path[1:], value)})
    items = list(node.items())
    items[first] = _with_node_at(items[first], path[1:], value)
    return replace(node, value=items)
