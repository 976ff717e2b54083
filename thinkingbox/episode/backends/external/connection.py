"""An MCP session with somebody else's server, which may hang, crash or answer with a protocol error."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any

from thinkingbox.base.errors import InputError, ServerFault
from thinkingbox.base.network import advice_on
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.episode.backends.isolated.backend import SECONDS_A_CALL, SECONDS_TO_START
from thinkingbox.episode.mcp.client.options import STATELESS, WRONG_ERA, Options
from thinkingbox.episode.mcp.client.protocol_versions import Protocol
from thinkingbox.episode.mcp.client.rpc import Peer, Refusal
from thinkingbox.episode.mcp.client.server_requests import FillForm, Questions
from thinkingbox.episode.mcp.client.tool_listing import Listed, read_tools
from thinkingbox.episode.mcp.client.tool_results import read_result
from thinkingbox.episode.mcp.task_groups import held

TOOLS_CHANGED = (
    "The server's tools changed after the task was built, or during a trial. The agent kept those that the server "
    "listed at first."
)
_MOST_PAGES = 100
_SHORTEST_SECRET = 4
_SHORTEST_SECRET_IN_A_PROMPT = 16
"""A shorter value may be an ordinary word, which the agent needs."""


class Connection:
    def __init__(self, last_words: Callable[[], str], options: Options) -> None:
        self._last_words, self._options = last_words, options
        self.warnings: set[str] = set()
        """No warning holds what differs between trials, so that a run shows each once."""
        self.instructions = ""
        self.listed: dict[str, Listed] = {}
        """The tools, as the server last listed them."""
        self._questions = Questions(options, self.warnings)
        self._peer = Peer(self._handle, self.warnings)
        self._protocol = Protocol(self._peer, self._handle, self._questions.capabilities)
        self._list_is_stale = False
        self._gone: asyncio.Future[Exception | None] = asyncio.get_running_loop().create_future()

    async def tools(self) -> list[ToolSpec]:
        entries: list[Any] = []
        params: Json = {}
        cursors = []
        self._list_is_stale = False
        for _ in range(_MOST_PAGES):
            page = await self._answer(partial(self._protocol.request, "tools/list", params), "the list of tools")
            entries += page["tools"] if isinstance(page.get("tools"), list) else []
            params = {"cursor": page.get("nextCursor")}
            if not params["cursor"] or params in cursors:
                break
            cursors.append(params)
        earlier, self.listed = self.listed, read_tools(self._options.shown(entries), self.warnings)
        if earlier and earlier != self.listed:
            self.warnings.add(TOOLS_CHANGED)
        return [tool.spec for tool in self.listed.values()]

    async def call(
        self, tool: str, arguments: Json, seconds: float | None = None, fill_form: FillForm | None = None
    ) -> ToolResult:
        listed = self.listed.get(tool)
        schema, output_schema = (listed.spec.input_schema, listed.output_schema) if listed else (None, None)
        self._questions.begin_call(fill_form)
        request = partial(self._protocol.call, tool, self._options.real(arguments), schema)
        try:
            result = await self._answer(request, f"the call of {tool}", seconds)
        except ServerFault as fault:
            if not isinstance(refusal := fault.__context__, Refusal):
                raise
            try:  # Many servers refuse a call in this way. The SDK also says so when the server has gone.
                await self.tools()
            except ServerFault:
                raise fault from None
            if str(refusal) == WRONG_ERA:
                self._warn_of_result(
                    tool, f"was refused by the server's own SDK. Try `protocol: {STATELESS}` under `server`."
                )
            result = {"content": [{"type": "text", "text": str(refusal)}], "isError": True}
        questions = self._questions.record
        self._questions.begin_call(None)
        if self._list_is_stale:
            await self.tools()
        answer = read_result(self._options.shown(result), output_schema, partial(self._warn_of_result, tool))
        return answer.model_copy(update={"questions": questions})

    def _warn_of_result(self, tool: str, what: str) -> None:
        self.warnings.add(f"A result of {tool} {what}")

    def _handle(self, method: str, params: Json) -> Json:
        if method == "notifications/tools/list_changed":
            self._list_is_stale = True
        return self._questions.answer(method, params)

    async def _start(self) -> None:
        about = await self._answer(partial(self._protocol.start, self._options.protocol), "its start", SECONDS_TO_START)
        instructions = self._options.shown(str(about.get("instructions") or "")).strip()
        self.instructions = self._without_secrets(instructions, _SHORTEST_SECRET_IN_A_PROMPT)
        await self.tools()

    async def _answer(self, ask: Callable[[], Awaitable[Json]], what: str, seconds: float | None = None) -> Json:
        seconds, cause = seconds or SECONDS_A_CALL, None
        if not self._gone.done():
            request = asyncio.ensure_future(ask())
            either: list[asyncio.Future[Any]] = [request, self._gone]
            try:
                await asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            finally:
                answered = not request.cancel()
            if answered and not (cause := request.exception()):
                return request.result()
            if not answered and not self._gone.done():
                raise self._fault(f"The server took over {seconds:g} seconds for {what}.")
        cause = cause or self._gone.result()
        error = _innermost(cause)
        if isinstance(error, InputError):
            raise error
        words = (str(error) or type(error).__name__).rstrip(".")
        advice = advice_on(self._options.url, error) if self._options.url and error else ""
        fault = self._fault(f"The server failed during {what}: {words}. {advice}".strip())
        fault.__context__ = cause
        raise fault from None  # A traceback would show the cause's text as it is.

    def _without_secrets(self, text: str, shortest: int) -> str:
        for name, value in sorted(self._options.hidden.items(), key=lambda item: -len(item[1])):
            if len(value) >= shortest:
                text = text.replace(value, f"${{{name}}}")
        return text

    def _fault(self, what: str) -> ServerFault:
        return ServerFault(self._without_secrets(f"{what} {self._last_words()}".strip(), _SHORTEST_SECRET))

    @asynccontextmanager
    async def _open(self, transport: AbstractAsyncContextManager[Any]) -> AsyncIterator[None]:
        """A transport's fault is kept for the next request, which can say what it was about."""
        trouble, has_opened = None, False
        try:
            async with self._peer.open(transport):
                has_opened = True
                yield
        except Exception as error:
            trouble = error
        self._gone.set_result(trouble)
        if not has_opened:
            yield


def _innermost(error: BaseException | None) -> BaseException | None:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


@asynccontextmanager
async def connected(
    transport: AbstractAsyncContextManager[Any], last_words: Callable[[], str] = str, options: Options | None = None
) -> AsyncIterator[Connection]:
    """`last_words` gives what the server has printed or last answered, for a fault's message."""
    connection = Connection(last_words, options or Options())
    async with held(connection._open(transport)):
        await connection._start()
        yield connection
