"""A business's systems: its tables, its tools and its policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from thinkingbox.errors import AuthoringError
from thinkingbox.records.data import Rows, digest
from thinkingbox.records.task import Setting
from thinkingbox.world.policy import HOUSE_RULES, RuleTemplate, Terms, parse_policy
from thinkingbox.world.search import search_policy
from thinkingbox.world.tables import Table, shape_of, sql_table
from thinkingbox.world.tools import ServedTool, Tool

WRITING_IS_TALK = (
    "Everything that you write outside a tool call is shown to the user, and they answer when you write without "
    "calling a tool."
)
HOW_TO_WORK = (
    f"You are in a live chat. {WRITING_IS_TALK} Only tool calls change anything. When all is done and the user has been "
    "told, call end_conversation."
)
_HANDBOOK = """\
The staff handbook decides what you may do. Its house rules follow. Find the rest with search_policy, and follow its \
cross-references. Its sections are: {sections}."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Sandbox:
    name: str
    role: str
    """The first lines of the system prompt: who the agent is, and for whom it works."""
    modules: Sequence[ModuleType]
    """Every table and tool that these modules define is part of the sandbox."""
    policy: Path
    """A Markdown template; see `thinkingbox.world.policy`."""
    terms: Terms = field(default_factory=Terms)
    """The public policy figures."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """This business's values for the `Choices` arguments of shared tools."""
    language: str = "en"
    version: int = 1
    """Raise it when tasks that were built before could no longer run, or would have other answers."""

    @cached_property
    def tables(self) -> tuple[type[Table], ...]:
        classes = [member for member in self._members() if isinstance(member, type) and issubclass(member, Table)]
        tables = tuple(table for table in classes if hasattr(table, "__table__"))
        _require_distinct("id prefix", [table.prefix for table in tables])
        return tables

    @cached_property
    def tools(self) -> dict[str, ServedTool]:
        tools = [search_policy, *(member for member in self._members() if isinstance(member, Tool))]
        _require_distinct("tool name", [tool.name for tool in tools])
        return {tool.name: ServedTool(tool, self.choices) for tool in tools}

    @cached_property
    def tools_hash(self) -> str:
        return digest([tool.spec.plain() for tool in self.tools.values()])

    @cached_property
    def rules(self) -> dict[str, RuleTemplate]:
        try:
            return parse_policy(self.policy.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise AuthoringError(f"Cannot read the policy {self.policy}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise AuthoringError(f"{self.policy} must be saved as UTF-8: {error}.") from error

    def setting(self, terms: Terms, rows: Rows) -> Setting:
        policy = []
        for template in self.rules.values():
            try:
                policy.append(template.render(terms))
            except AuthoringError as error:
                raise AuthoringError(f"{self.policy}, {template.id}: {error} (figures come from the Terms)") from None
        sections = "; ".join(dict.fromkeys(rule.section for rule in policy if rule.section != HOUSE_RULES))
        house = [f"{rule.id} {rule.title}. {rule.text}" for rule in policy if rule.section == HOUSE_RULES]
        return Setting(
            sandbox=self.name,
            role="\n\n".join([self.role, HOW_TO_WORK, _HANDBOOK.format(sections=sections), *house]),
            terms=vars(terms),
            policy=policy,
            shapes={sql_table(table).name: shape_of(table) for table in self.tables},
            rows=rows,
        )

    def _members(self) -> list[Any]:
        return [
            member
            for module in self.modules
            for member in vars(module).values()
            if getattr(member.function if isinstance(member, Tool) else member, "__module__", "") == module.__name__
        ]


def _require_distinct(what: str, names: list[str]) -> None:
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise AuthoringError(f"The {what} {repeated[0]!r} is used twice.")
