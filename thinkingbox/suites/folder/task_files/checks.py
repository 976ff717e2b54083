"""Reads the checks that a task file and its suite add to the check of the final state, and writes them back."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import get_type_hints

from pydantic import PydanticUserError, TypeAdapter

from thinkingbox.base import plugins
from thinkingbox.base.error_lists import ErrorCollector
from thinkingbox.base.errors import unknown_name_message
from thinkingbox.base.parsing.date_placeholders import with_dates_filled
from thinkingbox.base.parsing.relative_dates import Clock
from thinkingbox.base.parsing.syntax_tree import Node, match_name
from thinkingbox.base.parsing.values import ValueReader
from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Check, Task
from thinkingbox.suites.folder.suite_rules import CHECK_FILE, CHECK_KEYS
from thinkingbox.suites.folder.task_files.call_rules import CallRuleReader
from thinkingbox.suites.folder.task_files.lists import listed
from thinkingbox.suites.folder.task_files.speech_rules import read_speech_rule
from thinkingbox.suites.folder.toolsets.interface import Toolset
from thinkingbox.suites.rules.kinds import RULE_NAMES


def read_checks(parts: Mapping[str, Node], toolset: Toolset, typing: ValueReader) -> list[Check]:
    """Return the checks under a mapping's `CHECK_KEYS`, and then those that the suite gives every task."""

    def calls() -> CallRuleReader:  # The other rules can be read even if the tools are not known.
        return CallRuleReader(working_tools(toolset), typing)

    readers: dict[str, Callable[[Node], list[Check]]] = {
        "calls": lambda node: calls().read_required(node),
        "never_calls": lambda node: calls().read_forbidden(node),
        "says": partial(read_speech_rule, "says"),
        "never_says": partial(read_speech_rule, "never_says"),
        "checks": lambda node: [_read_named_check(node, toolset, typing)],
    }
    errors = ErrorCollector()

    def read_all(mapping: Mapping[str, Node]) -> list[Check]:
        checks = []
        for key in CHECK_KEYS:
            checks += [check for found in errors.each(readers[key], listed(mapping.get(key))) for check in found]
        return checks

    own = read_all(parts)
    of_suite: Mapping[str, Node] = {}
    with errors:
        of_suite = toolset.rules.parts
    if typing.clock:
        of_suite = {key: with_dates_filled(node, typing.clock, errors) for key, node in of_suite.items()}
    shared = [check.model_copy(update={"from_suite": True}) for check in read_all(of_suite) if check not in own]
    errors.raise_any()
    return [*own, *shared]


def with_suite_checks(task: Task, toolset: Toolset) -> Task:
    """Add the suite's checks to a scenario's task, and find those of its own checks that are in the suite's file."""
    own = toolset.rules.own_checks
    checks = [
        check.model_copy(update={"code": own[check.name].code})
        if check.name in own and check.name not in plugins.installed("check")
        else check
        for check in task.checks
    ]
    checks += read_checks({}, toolset, ValueReader(task.now.tzinfo, clock=Clock(task.now)))
    return task if checks == task.checks else task.replaced(checks=checks)


def checks_as_written(task: Task) -> Json:
    """Return the entries that `read_checks` reads as a task's checks. Those of the suite stay in `suite.yaml`."""
    written: dict[str, list[Json]] = {key: [] for key in CHECK_KEYS}
    for check in task.checks:
        if check.from_suite or check.name in ("state", "stated"):
            continue
        if check.name in RULE_NAMES:
            beside_call = {name: value for name, value in check.parameters.items() if name != "call"}
            written[check.name].append(check.parameters.get("call", {}) | beside_call)
        else:
            written["checks"].append({check.name: check.parameters})
    return written


def working_tools(toolset: Toolset) -> dict[str, ToolSpec]:
    """Return the tools that do the work, with each of the user's own in place of `ask_user`."""
    tools = dict(toolset.tools)
    if toolset.setting.user_tools:
        del tools[ASK_USER]
    return tools | {tool.name: tool for tool in toolset.setting.user_tools}


def _read_named_check(node: Node, toolset: Toolset, typing: ValueReader) -> Check:
    """Parse `name`, or `name: {parameters}`."""
    entries = {node.value.strip(): Node("", node.file, node.line)} if isinstance(node.value, str) else node.entries()
    if len(entries) != 1:
        raise node.refuse("give each check an item of its own, as `- name: {parameter: value}`.")
    [(written, given)] = entries.items()
    own, installed = toolset.rules.own_checks, plugins.installed("check")
    name = match_name(written, {*own, *installed})
    if name is None:
        message = unknown_name_message("check", written, {*own, *installed} - RULE_NAMES)
        advice = (
            "" if own else f" For a function of your own, name its file in suite.yaml, as `{CHECK_FILE}: checks.py`."
        )
        raise given.error(message + advice)
    if name in own and name in installed:
        raise given.error(f"An installed check is called {name} too. Give your function another name.")
    if name in RULE_NAMES:
        raise given.error(f"{name} is a key of its own, beside `checks`.")
    function = own[name].function if name in own else plugins.load("check", name)
    parameters = _read_parameters(name, function, given, toolset, typing)
    return Check(name=name, parameters=parameters, code=own[name].code if name in own else "")


def _read_parameters(
    name: str, function: Callable[..., object], given: Node, toolset: Toolset, typing: ValueReader
) -> Json:
    """An unknown `table` or `tool` is refused, since the result could then never vary."""
    signature = list(inspect.signature(function).parameters.values())
    if not signature or inspect.iscoroutinefunction(function):
        raise given.error(f"A check is a plain function of the evidence: `def {name}(evidence):`.")
    wanted = [each for each in signature[1:] if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    required = [each.name for each in wanted if each.default is each.empty]
    parts = given.fields(*(each.name for each in wanted), required=required)
    try:
        hints = get_type_hints(function) if parts else {}
        schemas = {key: TypeAdapter(hints[key]).json_schema() if key in hints else {} for key in parts}
    except (NameError, PydanticUserError) as error:
        cause = str(error).splitlines()[0]
        raise given.error(f"The parameters of {name} must have types that JSON can hold: {cause}") from None
    schemas |= {"table": {"enum": list(toolset.setting.shapes)}, "tool": {"enum": list(working_tools(toolset))}}
    return {key: typing.read(part, schemas[key]) for key, part in parts.items()}
