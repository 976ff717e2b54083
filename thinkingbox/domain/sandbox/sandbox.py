"""A sandbox: the tables, tools and policy of one business."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from thinkingbox.base.errors import AuthoringError, InputError
from thinkingbox.base.languages import Phrases, is_house_rules, phrases_for
from thinkingbox.base.parsing.currencies import currencies_of
from thinkingbox.base.parsing.markdown import without_comments
from thinkingbox.base.parsing.text_files import read_text
from thinkingbox.base.records.dual_control import ASK_USER
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.serialization import Json, Rows, digest
from thinkingbox.base.records.task import Rule, Setting
from thinkingbox.domain.sandbox.ask_user import AskUserTool
from thinkingbox.domain.sandbox.db import Refusal
from thinkingbox.domain.sandbox.declaration_checks import require_a, require_list_of
from thinkingbox.domain.sandbox.live.automations import Automation
from thinkingbox.domain.sandbox.live.future import Simulation
from thinkingbox.domain.sandbox.live.record_tools import get_records, search_records, table_catalog
from thinkingbox.domain.sandbox.live.tables import require_live_table
from thinkingbox.domain.sandbox.policy import RuleTemplate, Terms, parse_policy
from thinkingbox.domain.sandbox.policy_search import search_policy
from thinkingbox.domain.sandbox.tables import Table, shape_of, sql_table
from thinkingbox.domain.sandbox.tools import ServedTool, Tool


@dataclass(frozen=True, eq=False, kw_only=True)
class Sandbox:
    """The tables, tools and policy that an agent works with.

    sandbox = Sandbox(
        name="library",
        role="You work at the help desk of a public library.",
        modules=[tables, tools],
        policy=Path(__file__).with_name("policy.md"),
        terms=LibraryTerms(),
    )
    """

    name: str
    role: str
    """The first lines of the system prompt: who the agent is, and for whom it works."""
    modules: Sequence[ModuleType]
    """The modules that define the sandbox's tables and tools."""
    user_modules: Sequence[ModuleType] = ()
    """The modules that define the user's tables and tools.

    The agent's tools cannot reach these tables. The user's reach all.
    """
    policy: Path
    """A Markdown file. A heading such as `### DEL-3 Late parcels` starts a rule, and the terms fill each `{name}`."""
    terms: Terms = field(default_factory=Terms)
    """The policy parameters of the public tasks."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """This business's values for the `Choices` arguments of shared tools."""
    language: str = "en"
    """The language of the engine's own instructions, tools and errors: Chinese for `zh`, and else English."""
    currency: str = ""
    """The ISO code of the currency in which amounts are told to the user.

    Give it if the policy or the rows name several.
    """
    version: int = 1
    """A number to raise when tasks that were built before could no longer run, or would have other expected states."""
    simulation: Simulation | None = None
    """How the business runs on after the agent has left, which makes the sandbox *live*.

    A live sandbox's tables are `LiveTable`s. The agent gets `get_records` and `search_records` in place of
    `search_policy`, and the whole handbook in its instructions.
    """

    def __post_init__(self) -> None:
        require_list_of(ModuleType, "imported modules", modules=self.modules, user_modules=self.user_modules)
        require_a(Path, 'a Path, such as Path(__file__).with_name("policy.md")', policy=self.policy)
        require_a(Terms, "an instance of a subclass of Terms, such as ShopTerms()", terms=self.terms)
        if self.currency and not currencies_of(self.currency):
            raise AuthoringError(f"currency= takes a common ISO code, such as USD, and got {self.currency!r}.")
        if self.simulation:
            require_a(Simulation, "a Simulation", simulation=self.simulation)
            for table in self.agent_tables:
                require_live_table(table)

    @property
    def phrases(self) -> Phrases:
        return phrases_for(self.language)

    @cached_property
    def tables(self) -> tuple[type[Table], ...]:
        """The tables of the agent's side and the user's."""
        tables = (*self.agent_tables, *_tables_in(self.user_modules))
        _require_distinct("id prefix", [table.prefix for table in tables])
        return tables

    @cached_property
    def agent_tables(self) -> tuple[type[Table], ...]:
        return _tables_in(self.modules)

    @cached_property
    def user_table_names(self) -> frozenset[str]:
        return frozenset(sql_table(table).name for table in _tables_in(self.user_modules))

    @cached_property
    def has_foreign_key_actions(self) -> bool:
        """Whether a write to one row may make SQLite write others, as `ondelete="CASCADE"` does."""
        return any(key.ondelete or key.onupdate for table in self.tables for key in sql_table(table).foreign_keys)

    @cached_property
    def tools(self) -> dict[str, ServedTool]:
        """The agent's tools, by name."""
        agent_tools = _tools_in(self.modules)
        built_in = self._built_in_tools()
        names = [*built_in, *(tool.name for tool in (*agent_tools, *_tools_in(self.user_modules)))]
        _require_distinct("tool name", names)
        if ASK_USER in names:
            raise AuthoringError(
                f"The tool name {ASK_USER!r} is reserved for reaching the user's tools. Choose another."
            )
        return built_in | {tool.name: ServedTool(tool, self.choices, self.phrases) for tool in agent_tools}

    def _built_in_tools(self) -> dict[str, ServedTool]:
        if not self.simulation:
            return {search_policy.name: ServedTool(search_policy, {}, self.phrases, self.phrases.search_policy)}
        choices = {"table": [sql_table(table).name for table in self.agent_tables]}
        return {tool.name: ServedTool(tool, choices, self.phrases) for tool in (search_records, get_records)}

    @cached_property
    def automations(self) -> list[Automation]:
        return [member for member in _members(self.modules) if isinstance(member, Automation)]

    @cached_property
    def user_tools(self) -> dict[str, ServedTool]:
        return {tool.name: ServedTool(tool, self.choices, self.phrases) for tool in _tools_in(self.user_modules)}

    @cached_property
    def specs(self) -> list[ToolSpec]:
        """The tools that the sandbox's MCP server lists."""
        specs = [tool.spec for tool in self.tools.values()]
        if self.user_tools:
            specs.append(self._ask_user.spec)
        return specs

    def resolve(self, name: str, arguments: Json) -> tuple[ServedTool, Json]:
        """Return the tool that does the work of a call, and its arguments."""
        if name in self.tools:
            return self.tools[name], arguments
        if name == ASK_USER and self.user_tools:
            return self._ask_user.resolve(arguments)
        raise Refusal(self.phrases.unknown_tool(name, [spec.name for spec in self.specs]))

    @cached_property
    def _ask_user(self) -> AskUserTool:
        return AskUserTool(self.user_tools, self.phrases)

    @cached_property
    def tools_hash(self) -> str:
        return digest([spec.plain() for spec in self.specs])

    @cached_property
    def rules(self) -> dict[str, RuleTemplate]:
        return {rule.id: rule for rule in self._policy_parts.values() if not rule.is_introduction}

    @cached_property
    def _policy_parts(self) -> dict[str, RuleTemplate]:
        try:
            text = read_text(self.policy)
        except InputError as error:
            raise AuthoringError(str(error)) from None
        try:
            return parse_policy(text)
        except AuthoringError as error:
            raise AuthoringError(f"{self.policy}: {error}") from None

    @cached_property
    def _role_for_the_agent(self) -> str:
        try:
            return without_comments(self.role)
        except ValueError as error:
            raise AuthoringError(f"The role of {self.name}: {error}") from None

    def _render(self, template: RuleTemplate, terms: Terms) -> Rule:
        try:
            return template.render(terms, self.phrases)
        except AuthoringError as error:
            raise AuthoringError(
                f"{self.policy}, {template.id}: {error} (each placeholder must be a field of the Terms)"
            ) from None

    def setting(self, terms: Terms, rows: Rows) -> Setting:
        """Return what the tasks with these terms and background rows share, the system prompt included."""
        phrases = self.phrases
        rules = [self._render(template, terms) for template in self.rules.values()]
        introductions = [self._render(part, terms) for part in self._policy_parts.values() if part.is_introduction]
        paragraphs = [
            self._role_for_the_agent,
            phrases.how_to_work.format(talk=phrases.writing_is_talk),
            *self._handbook_paragraphs(rules),
            *(f"{part.title}\n{part.text}".strip() for part in introductions),
        ]
        return Setting(
            sandbox=self.name,
            role="\n\n".join(paragraphs),
            terms=vars(terms),
            policy=[*introductions, *rules],
            shapes={sql_table(table).name: shape_of(table) for table in self.tables},
            rows=rows,
            user_tools=[tool.spec for tool in self.user_tools.values()],
            language=self.language,
        )

    def _handbook_paragraphs(self, rules: list[Rule]) -> list[str]:
        phrases = self.phrases
        if self.simulation:
            handbook = "\n".join(phrases.house_rule.format_map(vars(rule)) for rule in rules)
            return [f"This is the whole staff handbook.\n{handbook}", table_catalog(self.agent_tables)]
        sections = dict.fromkeys(rule.section for rule in rules if not is_house_rules(rule.section))
        house_rules = [phrases.house_rule.format_map(vars(rule)) for rule in rules if is_house_rules(rule.section)]
        wording = phrases.handbook if house_rules else phrases.handbook_without_house_rules
        return [wording.format(sections=phrases.between_sections.join(sections)), *house_rules]


def _members(modules: Sequence[ModuleType]) -> list[Any]:
    """Return what the modules define, without what they import."""
    return [
        member
        for module in modules
        for member in vars(module).values()
        if getattr(member.function if isinstance(member, Tool | Automation) else member, "__module__", "")
        == module.__name__
    ]


def _tables_in(modules: Sequence[ModuleType]) -> tuple[type[Table], ...]:
    classes = [member for member in _members(modules) if isinstance(member, type) and issubclass(member, Table)]
    return tuple(table for table in classes if hasattr(table, "__table__"))


def _tools_in(modules: Sequence[ModuleType]) -> list[Tool[..., Any]]:
    return [member for member in _members(modules) if isinstance(member, Tool)]


def _require_distinct(what: str, names: list[str]) -> None:
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise AuthoringError(f"The {what} {repeated[0]!r} is used twice.")
