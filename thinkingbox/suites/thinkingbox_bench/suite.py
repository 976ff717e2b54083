"""ThinkingBox-Bench as a suite: `thinkingbox-bench:PATH`. Each of its test cases becomes a task."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property, lru_cache
from pathlib import Path

from thinkingbox.base.async_bridge import run_sync
from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.records.brief import Brief, Line
from thinkingbox.base.records.conventions import Conventions
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Json, digest
from thinkingbox.base.records.solution import Solution, Step
from thinkingbox.base.records.task import NO_CLOCK, Check, Closing, Rubric, Rule, Setting, Task
from thinkingbox.domain.generation.build_task import as_stored
from thinkingbox.episode.backends.external.snapshots import effects_between, rows_in
from thinkingbox.episode.backends.interface import Backend
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.task_cache import cache_folder_for, load_or_build
from thinkingbox.suites.thinkingbox_bench.backend import (
    OUR_SEARCH,
    RESERVED,
    SEARCH,
    TYPESENSE,
    BenchBackend,
    open_bench_backend,
)
from thinkingbox.suites.thinkingbox_bench.checkout import VERSION, BenchTest, Checkout
from thinkingbox.suites.thinkingbox_bench.differences_from_upstream import departures_of
from thinkingbox.suites.thinkingbox_bench.ending_rules import BenchEndingRules
from thinkingbox.suites.thinkingbox_bench.grader import BenchGrader
from thinkingbox.suites.thinkingbox_bench.harness import conventions_of
from thinkingbox.suites.thinkingbox_bench.servers import TYPESENSE_VARIABLE, BenchServers, interpreter_for
from thinkingbox.suites.thinkingbox_bench.tables import BenchTables

DONE = "<DONE>"
"""The mark with which the agent ends a chat in their harness."""
USER_REPLIES = 10


@lru_cache(maxsize=1)
def _open_once(root: Path, python: str, typesense_key: str) -> "BenchSuite":
    """Share one suite, and so one fork server, for as long as the interpreter and the search stay the same."""
    return BenchSuite(str(root), python, TYPESENSE if typesense_key else OUR_SEARCH)


class BenchSuite(Suite):
    """The user's checkout of microsoft/thinkingbox-data, with its own servers, ending rules and verdict."""

    scheme = "thinkingbox-bench"
    judge_decides_outcomes = True
    version = VERSION

    def __init__(self, place: str, python: str, search: str) -> None:
        super().__init__(place)
        self._python = python
        self._search = search
        self._checkout = Checkout(Path(place))
        self._servers = BenchServers(Path(place), python)
        self._tables: dict[str, BenchTables] = {}
        self._settings: dict[str, Setting] = {}

    @classmethod
    def open(cls, place: str) -> "BenchSuite":
        root = Path(place).expanduser().resolve()
        Checkout(root)  # A wrong folder is reported before a missing interpreter.
        return _open_once(root, interpreter_for(root), os.environ.get(TYPESENSE_VARIABLE, ""))

    def list_tasks(self) -> list[BenchTest]:
        return list(self._checkout.cases.values())

    def build_task(self, task_id: str, fresh: str | int | None) -> Task:
        case = self._checkout.cases.get(task_id)
        if case is None:
            raise self.unknown_task(task_id)
        key = digest([vars(case), self._checkout.scenario(case.scenario), self._checkout.agent, self._search])
        try:
            return load_or_build(self._cache, key, lambda: run_sync(self._build(case)))
        except ServerError as fault:
            raise InputError(f"{case.uid} cannot be started. {fault}") from None

    def check_plan(self, plan: Plan, *, remote: bool) -> None:
        if plan.user_spec.is_scripted and any(arm.agent.kind != "baseline" for arm in plan.arm_plans):
            raise InputError(
                "The users of ThinkingBox-Bench are parts for a model to play. Run `eval` with --user-model."
            )
        if plan.isolation == "docker":
            raise InputError("The servers of ThinkingBox-Bench run as processes, so leave out --isolation docker.")

    def check_validation(self) -> None:
        raise InputError(
            "ThinkingBox-Bench has its own verdict. Check it with `eval -k 1 --agent reference`, and `idle`."
        )

    def departures(self, plan: Plan) -> list[str]:
        has_rubrics = any(self._checkout.cases[task_id].rubrics for task_id in plan.tasks)
        return departures_of(plan, has_rubrics=has_rubrics, has_typesense=self._search == TYPESENSE)

    def conventions(self) -> Conventions:
        return conventions_of(self._checkout.root, self._python)

    def answer_paths(self) -> list[Path]:
        return [self._checkout.root / "dataset"]

    def ending_rules(self, task: Task) -> BenchEndingRules:
        assert task.setting.closing
        return BenchEndingRules(task.setting.closing)

    def grader(self, task: Task, backend: Backend) -> BenchGrader:
        return BenchGrader(task, backend)

    @asynccontextmanager
    async def open_server(self, task: Task) -> AsyncIterator[BenchBackend]:
        async with self._start(task.given["server"], task.setting, task.given["config"]) as backend:
            backend.require_start_of(task, "The checkout has changed, so start a new run.")
            yield backend

    @cached_property
    def _cache(self) -> Path:
        files = (self._checkout.root / "servers").rglob("*")
        return cache_folder_for(
            [], (file for file in files if file.suffix in (".py", ".json", ".yaml") and file.is_file())
        )

    @asynccontextmanager
    async def _start(self, server: str, setting: Setting, config: Json) -> AsyncIterator[BenchBackend]:
        tables = await self._tables_of(server)
        async with (
            self._servers.start(self._checkout.module_of(server)) as connection,
            open_bench_backend(connection, setting, tables, config) as backend,
        ):
            yield backend

    async def _tables_of(self, server: str) -> BenchTables:
        if server not in self._tables:
            self._tables[server] = BenchTables(await self._servers.tables_of(self._checkout.module_of(server)))
        return self._tables[server]

    async def _setting(self, case: BenchTest) -> Setting:
        documents = [
            (source["name"], text) for source in case.config.get("sources") or () for text in source["snippets"]
        ]
        key = digest([case.scenario, documents])
        if key in self._settings:
            return self._settings[key]
        scenario = self._checkout.scenario(case.scenario)
        agent = self._checkout.agent
        tables = await self._tables_of(case.server)
        allowed = {tool["name"] for tool in scenario["tools"]}
        async with self._servers.start(self._checkout.module_of(case.server), lists_tools=True) as connection:
            tools = [tool for tool in await connection.tools() if tool.name in allowed and RESERVED not in tool.name]
        last_calls = [
            ToolSpec(name=tool["name"], description=tool["description"], input_schema=tool["input_schema"])
            for tool in agent.get("builtin_tools") or ()
            if tool.get("is_end_turn")
        ]
        self._settings[key] = Setting(
            sandbox=case.scenario,
            role=f"{agent['system_instructions'].strip()}\n\n{scenario.get('bot_instructions') or ''}".strip(),
            terms={SEARCH: self._search},
            policy=[
                Rule(id=f"#{n}", section=name, title=name, text=text) for n, (name, text) in enumerate(documents, 1)
            ],
            shapes={name: layout.shape for name, layout in tables.layouts.items()},
            rows={},
            tools=tools,
            has_clock=False,
            closing=Closing(mark=DONE, replies=USER_REPLIES, tools=last_calls),
        )
        return self._settings[key]

    async def _build(self, case: BenchTest) -> Task:
        """Build a task. Their server computes the expected state, and the calls are made here only to see which write."""
        setting = await self._setting(case)
        config = {name: part for name, part in case.config.items() if name != "sources"}
        unsearched = setting.model_copy(update={"terms": {SEARCH: OUR_SEARCH}})
        async with self._start(case.server, unsearched, config) as backend:
            start = backend.state
            steps = []
            for call in (config.get("golden_test_case") or {}).get("tool_interactions") or ():
                tool = call["tool"]
                arguments = call.get("parameters") or {}
                result = await backend.call(tool, arguments)
                effects = await backend.effects()
                creates = [effect.key for effect in effects if effect.action == "insert"]
                steps.append(
                    Step(tool=tool, arguments=arguments, writes=bool(effects), error=result.error, creates=creates)
                )
            solution = Solution(
                steps=[*steps, Step(say=f"That is done. {DONE}")],
                effects=effects_between(start, await backend.golden()),
            )
        task = Task(
            id=case.id,
            workflow=case.workflow,
            variant=case.uid,
            tags=["rubric"] if case.rubrics else [],
            setting=setting,
            now=NO_CLOCK,
            rows=rows_in(start),
            given={"server": case.server, "config": config},
            brief=Brief(opening=Line(text=case.query), directions=case.user_context),
            checks=[Check(name="state")],
            rubrics=[Rubric(rule="", question=question, required=True) for question in case.rubrics],
            solution=solution,
        )
        return as_stored(task)
