"""The guards of the HTTP door, tried on a gateway that the test starts."""

import asyncio
import json
from contextlib import asynccontextmanager
from importlib.metadata import version

import httpx2
import pytest

from tests.support.attempts import Plain, kiosk_task
from tests.support.mcp_player import connected, play
from thinkingbox import Episode, InputError, Session
from thinkingbox.agents.tool_only_episode import mcp_server_for
from thinkingbox.episode.mcp import direct_calls
from thinkingbox.episode.mcp.http_gateway import open_gateway
from thinkingbox.episode.mcp.sdk_versions import from_mcp_result

pytestmark = pytest.mark.heavy

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
USUAL = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
TOO_DEEP = 400 if version("mcp").startswith("2") else 500  # The SDK's own answer.


@asynccontextmanager
async def trial(gateway):
    async with (
        Episode(kiosk_task()) as episode,
        gateway.route(mcp_server_for(Session(episode, await episode.tools()))) as url,
    ):
        yield episode, url


async def post(url, body=None, **headers):
    async with httpx2.AsyncClient(trust_env=False) as http:
        return await http.post(url, content=body or json.dumps(LIST), headers=USUAL | headers)


def served(test):
    async def run():
        async with open_gateway() as gateway, trial(gateway) as (episode, url):
            return await test(gateway, episode, url)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:6274"}, 200),
        ({"Host": "rebound.example"}, 421),
        ({"Host": "127.0.0.1.rebound.example:80"}, 421),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://localhost.page.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(headers, status):
    assert served(lambda gateway, episode, url: post(url, **headers)).status_code == status


def test_an_address_reaches_its_own_trial_and_only_while_that_lasts():
    async def test(gateway, episode, url):
        async with trial(gateway) as (other, other_url):
            await play(other_url, [Plain().refund.plain()])
        assert (len(episode.events), len(other.events)) == (1, 2)
        root = url.rsplit("/", 2)[0]
        return [
            (await post(address)).status_code for address in (other_url, root, f"{root}/mcp", url[:-5] + "/mcp", url)
        ]

    assert served(test) == [404, 404, 404, 404, 200]


def test_nothing_that_a_client_can_ask_for_holds_the_answer():
    async def test(gateway, episode, url):
        async with connected(url) as client:
            seen = [
                client.instructions,
                await client.list_tools(),
                await client.list_prompts(),
                await client.get_prompt("task"),
            ]
            for tool in ("solution", "pay", "message_user", "end_conversation", "end_conversation", "get_pass"):
                seen.append(await client.call_tool(tool, {}))
        assert episode.ended
        return str(seen) + (await post(url, json.dumps(LIST | {"method": "resources/list"}))).text

    plain, seen = Plain(), served(test)
    assert plain.task.opening in seen and "Method not found" in seen
    secrets = [plain.task.id, plain.member, "125000", "1,250", "missing_effect", "FAIL", "outcome", "Traceback"]
    assert [secret for secret in secrets if secret in seen] == []


@pytest.mark.parametrize("arguments", [{}, {"text": 3}, {"text": "Hi", "to": "Ann"}, {"text": "x" * 100_001}])
def test_a_message_that_cannot_be_sent_is_a_tool_error_and_a_step(arguments):
    async def test(gateway, episode, url):
        [result] = await play(url, [{"tool": "message_user", "arguments": arguments}])
        return from_mcp_result(result).error, [(event.kind, event.error) for event in episode.events[1:]]

    assert served(test) == (True, [("call", True)])


@pytest.mark.parametrize(
    ("body", "status"), [(" " * 5_000_000, 413), ("[" * 100_000, TOO_DEEP), ("{", 400)], ids=["long", "deep", "broken"]
)
def test_a_body_past_the_limits_is_refused_and_the_trial_goes_on(body, status):
    async def test(gateway, episode, url):
        return (await post(url, body)).status_code, (await post(url)).status_code, episode.ended

    assert served(test) == (status, 200, False)


CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_pass", "arguments": {"id": "é"}}}
ENVELOPE = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
STATELESS = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "get_pass"}


def call_with(**params):
    return CALL | {"params": CALL["params"] | params}


def test_a_call_is_answered_or_refused_as_the_sdk_alone_would(monkeypatch):
    requests = [
        *((CALL, {"MCP-Protocol-Version": name}) for name in ("2024-11-05", "2025-06-18", "2025-11-25", "1999-01-01")),
        *((CALL, {"Accept": kinds}) for kinds in ("*/*", "text/html", "application/json")),
        *((CALL, {"Content-Type": kind}) for kind in ("text/plain", "application/json; charset=utf-8")),
        *((CALL | {"id": number}, {}) for number in ("a", 0, 1.5, True)),
        *((call_with(arguments=arguments), {}) for arguments in (None, [], {"id": [10**30, 0.5, None]})),
        *((call_with(name=name), {}) for name in ("unknown", 3)),
        (CALL | {"jsonrpc": "1.0"}, {}),
        (call_with(_meta={"progressToken": 1}), {}),
        (call_with(_meta=ENVELOPE), STATELESS),
        (call_with(_meta=ENVELOPE), STATELESS | {"Mcp-Name": "pay"}),
        (CALL, STATELESS),
    ]

    async def test(gateway, episode, url):
        answers = []
        async with httpx2.AsyncClient(trust_env=False, headers=USUAL) as http:
            for body, headers in requests:
                async with trial(gateway) as (episode, url):
                    answer = await http.post(url, content=json.dumps(body), headers=headers)
                is_json = answer.headers.get("content-type") == "application/json" and answer.content
                answers.append((answer.status_code, answer.json() if is_json else answer.text, episode.events[1:]))
        return answers

    direct = served(test)
    monkeypatch.setattr(direct_calls, "_call_in", lambda *_: None)
    assert direct == served(test)
    assert sum(bool(events) for _, _, events in direct) >= 10


def test_a_clients_calls_do_not_pass_through_the_sdks_server():
    async def test(gateway, episode, url):
        session = Session(episode, await episode.tools())
        server = mcp_server_for(session)._replace(handler=lambda *_: session.call("end_conversation"))
        async with gateway.route(server) as url:
            await play(url, [{"tool": "get_pass"}])
        return episode.events[1].tool

    assert served(test) == "end_conversation"


def test_a_port_in_use_is_named():
    async def test(gateway, episode, url):
        with pytest.raises(InputError, match=r"Cannot listen on 127\.0\.0\.1"):
            async with open_gateway(port=httpx2.URL(url).port):
                pass

    served(test)
