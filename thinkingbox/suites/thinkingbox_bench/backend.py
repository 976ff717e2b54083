"""One trial on a server of ThinkingBox-Bench. Only the harness calls its reserved tools, and the agent never sees them."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from thinkingbox.base.errors import ServerError
from thinkingbox.base.records.events import SEARCH_POLICY, ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.records.task import Setting
from thinkingbox.base.records.trial import ExternalVerdict
from thinkingbox.domain.sandbox.policy_search import policy_index
from thinkingbox.episode.backends.external.backend import ExternalBackend
from thinkingbox.episode.backends.external.snapshots import State
from thinkingbox.episode.backends.external.tool_connection import ToolConnection
from thinkingbox.episode.backends.isolated.backend import START_TIMEOUT
from thinkingbox.suites.thinkingbox_bench.launcher import CHANGED_TABLES
from thinkingbox.suites.thinkingbox_bench.tables import BenchTables

RESERVED = "__reserved__"
_INIT, _REPORT, _TEARDOWN = f"{RESERVED}init", f"{RESERVED}geteffects", f"{RESERVED}teardown"
SEARCH, TYPESENSE, OUR_SEARCH = "search", "typesense", "sqlite"
"""The key in a setting's `terms` that says which engine searches the policy, and its two values."""
_USUAL_RESULTS = 3
_MAX_RESULTS = 10
_DIFFERENCES = 5


class BenchBackend(ExternalBackend):
    def __init__(self, connection: ToolConnection, setting: Setting, tables: BenchTables, start: State) -> None:
        super().__init__(connection, setting.tools, self._read, start)
        self._setting = setting
        self._tables = tables
        self._is_stale = False

    async def golden(self) -> State:
        """Ask the server for the expected state."""
        report = await _call_reserved(self.connection, _REPORT)
        return self._tables.read({name: json.dumps(rows) for name, rows in report["golden_db_state"].items()})

    async def list_tools(self) -> list[ToolSpec]:
        tools = await super().list_tools()
        return [tool.model_copy(update={"input_schema": _without_titles(tool.input_schema)}) for tool in tools]

    async def call(self, tool: str, arguments: Json) -> ToolResult:
        if tool.endswith(SEARCH_POLICY) and tool in self._tools and self._setting.terms[SEARCH] == OUR_SEARCH:
            return self._search(tool, arguments)
        self._is_stale = True
        result = await super().call(tool, arguments)
        with suppress(ValueError):  # A tool that fails answers with this, as if it had worked.
            answer = json.loads(result.text)
            if isinstance(answer, dict) and answer.keys() == {"error", "tool"}:
                return ToolResult(text=result.text, error=True)
        return result

    async def ruling(self) -> ExternalVerdict:
        """Ask the server whether the final state is the expected one."""
        report = await _call_reserved(self.connection, _REPORT)
        differences = [
            f"{found['path']}: {found['type']}"
            + (
                f", {canonical_json(found['result'])} for {canonical_json(found['golden'])}"
                if "result" in found
                else ""
            )
            for found in report["diff"][:_DIFFERENCES]
        ]
        return ExternalVerdict(passed=report["result_db_hash"] == report["golden_db_hash"], differences=differences)

    async def _read(self) -> State:
        if not self._is_stale:
            return self.state
        changed = await _call_reserved(self.connection, CHANGED_TABLES)
        self._is_stale = False
        return self.state | self._tables.read(changed)

    def _search(self, tool: str, arguments: Json) -> ToolResult:
        query = arguments.get("query")
        wanted = str(arguments.get("max_results") or _USUAL_RESULTS)
        if (
            not isinstance(query, str)
            or not wanted.lstrip("-").isdecimal()
            or arguments.keys() - {"query", "max_results"}
        ):
            problem = "Give `query` as text, and at most `max_results` besides, as a whole number."
            return ToolResult(text=json.dumps({"error": problem, "tool": tool}), error=True)
        most = min(int(wanted[:9]), _MAX_RESULTS) if int(wanted[:9]) > 0 else _USUAL_RESULTS
        found = policy_index(tuple(self._setting.policy)).search(query, most)[:most]
        return ToolResult(text=json.dumps({"snippets": [{"source": rule.title, "text": rule.text} for rule in found]}))


def _without_titles(schema: Json) -> Json:
    """Drop the titles of a schema and of its arguments, but none that lies deeper, as their harness does."""

    def bare(part: Json) -> Json:
        return {keyword: value for keyword, value in part.items() if keyword != "title"}

    if "properties" in schema:
        schema = schema | {"properties": {name: bare(argument) for name, argument in schema["properties"].items()}}
    return bare(schema)


async def _call_reserved(connection: ToolConnection, tool: str, **arguments: Json) -> Json:
    result = await connection.call(tool, arguments, START_TIMEOUT)
    answer: Json = {"status": "error", "message": result.text} if result.error else json.loads(result.text)
    if answer.get("status") == "error":
        raise ServerError(f"{tool} failed: {answer.get('message')}")
    return answer


@asynccontextmanager
async def open_bench_backend(
    connection: ToolConnection, setting: Setting, tables: BenchTables, config: Json
) -> AsyncIterator[BenchBackend]:
    """Initialise a server for one task. Without policy sources it leaves Typesense alone, and has nothing to tear down."""
    sources: dict[str, list[str]] = {}
    if setting.terms[SEARCH] == TYPESENSE:
        for rule in setting.policy:
            sources.setdefault(rule.title, []).append(rule.text)
    listed = [{"name": name, "snippets": snippets} for name, snippets in sources.items()]
    await _call_reserved(connection, _INIT, config=config | {"sources": listed})
    try:
        yield BenchBackend(connection, setting, tables, tables.read(await _call_reserved(connection, CHANGED_TABLES)))
    finally:
        if listed:
            with suppress(ServerError):
                await _call_reserved(connection, _TEARDOWN)
