"""A connection to a REST API's test server, on which each operation is a tool."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import cached_property
from http import HTTPStatus

import httpx2

from thinkingbox.base.errors import ServerError
from thinkingbox.base.network import client_options, connection_advice
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.serialization import Json, sanitize_json
from thinkingbox.episode.backends.external.rest.api import RestApi
from thinkingbox.episode.backends.external.rest.requests import BadArguments, build_request, climbs_out
from thinkingbox.episode.backends.external.tool_connection import (
    SHORTEST_SECRET_IN_A_PROMPT,
    SHORTEST_SECRET_IN_AN_ERROR,
    credentials_in,
    without_secrets,
)
from thinkingbox.episode.backends.isolated.backend import CALL_TIMEOUT
from thinkingbox.episode.mcp.client.options import ConnectionOptions
from thinkingbox.episode.mcp.client.server_requests import FillForm
from thinkingbox.episode.mcp.client.tool_listing import ListedTool

MAX_RESULT_LENGTH = 200_000
_MAX_REDIRECTS = 5
_DOWN = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_LOCKED = re.compile(r"database (table )?is locked|SQLITE_BUSY|deadlock detected")
SECONDS_BEFORE_RETRIES = (0.2, 1.0, 3.0)
_LONGEST_BODY_IN_AN_ERROR = 300
_SECONDS_FOR_AN_ABANDONED_CALL = 5


class RestServer:
    """Opens connections to a REST API, and holds what they share."""

    def __init__(self, load_api: Callable[[], RestApi]) -> None:
        self._load_api = load_api
        self.accepted: dict[str, httpx2.Request] = {}
        """The last GET that succeeded at each URL. Repeating it shows whether the suite's credentials still work."""

    @cached_property
    def api(self) -> RestApi:
        return self._load_api()

    @cached_property
    def listed(self) -> dict[str, ListedTool]:
        return {name: ListedTool(operation.tool(name), None) for name, operation in self.api.operations.items()}

    @asynccontextmanager
    async def connect(
        self, url: str, headers: Mapping[str, str], options: ConnectionOptions
    ) -> AsyncIterator["RestConnection"]:
        connection = RestConnection(self, url, headers, options.secrets)
        async with connection.client:
            await connection.require_server("its start")
            try:
                yield connection
            finally:
                await connection.finish_calls()


class RestConnection:
    """Sends requests to the suite's `url`, and nowhere else. An outage raises `ServerError`."""

    instructions = ""
    is_unchanged: Callable[[], Awaitable[bool]] | None = None
    """Tells whether the store is still as it was last read."""

    def __init__(self, server: RestServer, url: str, headers: Mapping[str, str], secrets: Mapping[str, str]) -> None:
        self.api, self.listed = server.api, server.listed
        self.url, self.headers = url.rstrip("/"), headers
        self.warnings = set(self.api.unreadable.values())
        self.client = self.new_client()
        self._accepted, self._secrets = server.accepted, secrets
        self._calls: set[asyncio.Task[httpx2.Response]] = set()

    def new_client(self) -> httpx2.AsyncClient:
        # A server may close an idle connection just as it is used again, which would look like an outage.
        limits = httpx2.Limits(max_keepalive_connections=0)
        return httpx2.AsyncClient(timeout=None, limits=limits, **client_options(self.url))

    async def tools(self) -> list[ToolSpec]:
        return [tool.spec for tool in self.listed.values()]

    async def call(
        self, tool: str, arguments: Json, seconds: float | None = None, fill_form: FillForm | None = None
    ) -> ToolResult:
        if tool not in self.listed:
            raise ServerError(f"The API's description no longer has the operation {tool}.")
        try:
            request = build_request(self.api, tool, arguments, self.url, self.headers)
        except BadArguments as refusal:
            return ToolResult(text=str(refusal), error=True)
        sending = asyncio.create_task(self.send(self.client, request, f"the call of {tool}"))
        self._calls.add(sending)
        sending.add_done_callback(self._calls.discard)
        return self.result_of(await asyncio.shield(sending), tool)

    async def finish_calls(self) -> None:
        """Wait for a call that an interrupt has abandoned. Its write must land before the database is put back."""
        calls = list(self._calls)
        if calls:
            await asyncio.wait(calls, timeout=_SECONDS_FOR_AN_ABANDONED_CALL)
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)

    async def require_server(self, what: str) -> None:
        """Check that the server answers. Any status but a gateway's will do."""
        async with self.new_client() as client:
            response = await self._exchange(client, httpx2.Request("HEAD", f"{self.url}/"), what)
        if response.status_code in _DOWN:
            raise self._fault(f"The server failed during {what}. It answered {_status(response)}.")

    async def send(self, client: httpx2.AsyncClient, request: httpx2.Request, what: str) -> httpx2.Response:
        """Send a request. One that a busy server has turned away is sent again, if the store shows no trace of it."""
        response = await self._follow(client, request, what)
        for seconds in SECONDS_BEFORE_RETRIES:
            if not _is_busy(response) or not (self.is_unchanged and await self.is_unchanged()):
                break
            await asyncio.sleep(seconds)
            response = await self._follow(client, request, what)
        if response.status_code in _DOWN or _is_busy(response):
            body = " ".join(self.result_of(response, what).text.split())[:_LONGEST_BODY_IN_AN_ERROR]
            raise self._fault(f"The server failed during {what}. It answered {body.rstrip('.')}.")
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            await self._require_credentials(client, what)
        elif response.is_success and request.method == "GET" and self.headers:
            self._accepted[self.url] = httpx2.Request("GET", request.url, headers=self.headers)
        return response

    async def _follow(self, client: httpx2.AsyncClient, request: httpx2.Request, what: str) -> httpx2.Response:
        """Send a request, and follow its redirects as long as they stay under the suite's `url`."""
        response = await self._exchange(client, request, what)
        for _ in range(_MAX_REDIRECTS):
            if not (response.next_request and self._is_ours(response.next_request.url)):
                break
            response.next_request.headers.update(self.headers)
            response = await self._exchange(client, response.next_request, what)
        return response

    def result_of(self, response: httpx2.Response, tool: str) -> ToolResult:
        """Return what the agent is told. An HTTP error is the tool's error."""
        text = response.text.strip()
        if "\0" in text or text.count("\ufffd") > len(text) / 20:
            text = f"[{response.headers.get('content-type', 'binary data')}, {len(response.content):,} bytes]"
            self.warnings.add(f"A result of {tool} is not text, so the agent got its type and size.")
        text = without_secrets(text, credentials_in(self.headers, self._secrets), SHORTEST_SECRET_IN_A_PROMPT)
        if len(text) > MAX_RESULT_LENGTH:
            text = f"{text[:MAX_RESULT_LENGTH]}\n[The rest is cut off.]"
            self.warnings.add(f"A result of {tool} was cut off after {MAX_RESULT_LENGTH:,} characters.")
        if response.next_request:
            text = "The redirect was not followed."
            self.warnings.add(f"A call of {tool} was redirected away from the suite's `url`, or in a circle.")
        if not (response.is_success and text):
            text = f"{_status(response)}: {text}" if text else _status(response)
        return ToolResult(text=sanitize_json(text), error=not response.is_success)

    def _is_ours(self, url: httpx2.URL) -> bool:
        ours = httpx2.URL(f"{self.url}/")
        is_same_server = (url.scheme, url.host, url.port) == (ours.scheme, ours.host, ours.port)
        return is_same_server and f"{url.path}/".startswith(ours.path) and not climbs_out(url.path)

    async def _require_credentials(self, client: httpx2.AsyncClient, what: str) -> None:
        """Tell a token that has expired, which is not the agent's fault, from a call that the API does not allow."""
        earlier = self._accepted.get(self.url)
        if earlier is None:
            self.warnings.add("The server answered HTTP 401. Check the credentials under `headers`.")
        elif (await self._exchange(client, earlier, what)).status_code == HTTPStatus.UNAUTHORIZED:
            raise self._fault(f"The server failed during {what}. It no longer accepts the credentials in `headers`.")

    async def _exchange(self, client: httpx2.AsyncClient, request: httpx2.Request, what: str) -> httpx2.Response:
        try:
            async with asyncio.timeout(CALL_TIMEOUT):
                return await client.send(request)
        except TimeoutError:
            raise self._fault(f"The server took over {CALL_TIMEOUT:g} seconds for {what}.") from None
        except httpx2.HTTPError as error:
            words = (str(error) or type(error).__name__).rstrip(".") + connection_advice(self.url, error)
            advice = " Is it running at the suite's `url`?" if isinstance(error, httpx2.ConnectError) else ""
            raise self._fault(f"The server failed during {what}: {words}.{advice}") from None

    def _fault(self, what: str) -> ServerError:
        return ServerError(without_secrets(what, self._secrets, SHORTEST_SECRET_IN_AN_ERROR))


def _is_busy(response: httpx2.Response) -> bool:
    """Whether the server turned a request away for the moment. Many answer HTTP 500 if their database is locked."""
    return response.status_code in _BUSY or (response.is_server_error and bool(_LOCKED.search(response.text)))


def _status(response: httpx2.Response) -> str:
    return f"HTTP {response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
