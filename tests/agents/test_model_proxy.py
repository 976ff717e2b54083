import asyncio
from contextlib import AsyncExitStack

import anthropic
import httpx2
import openai
import pytest

from tests.support.clouds import CLOUDS, Cloud
from tests.support.command import free_port
from tests.support.endpoint import error, says
from thinkingbox.agents.model_proxy import MAX_REQUEST_BYTES, ModelProxy
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.episode.mcp.http_gateway import open_gateway
from thinkingbox.models.providers.clients import SdkClients

pytestmark = pytest.mark.heavy

KEY = "the-owners-key-0123456789"
HELLO = {"model": "a dearer one", "messages": [{"role": "user", "content": "Hello."}]}


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)


def through(endpoint, act, url=None, headers=None):
    """What `act` returns, given an agent's variables; and the proxy."""

    async def main():
        base = url or (endpoint.url.removesuffix("/v1") if "anthropic" in endpoint.model else endpoint.url)
        clients = SdkClients(ModelSpec(name=endpoint.model, base_url=base, headers=headers or {}))
        async with AsyncExitStack() as stack, open_gateway() as gateway:
            stack.push_async_callback(clients.close)
            proxy = ModelProxy(clients, max_requests=3)
            with gateway.mount(proxy) as inside:
                return await asyncio.to_thread(act, proxy.variables(inside)), proxy

    return asyncio.run(main())


def posting(path="/chat/completions", method="POST", **request):
    return lambda variables: httpx2.request(method, variables["OPENAI_BASE_URL"] + path, **request or {"json": HELLO})


def saying(part):
    return posting(json={"messages": [{"role": "user", "content": ["Look.", part]}]})


def test_an_sdk_reaches_the_named_model_with_a_key_that_it_never_sees(endpoint, wire):
    def ask(variables):
        assert KEY not in str(variables)
        if wire == "messages":
            with anthropic.Anthropic(base_url=variables["ANTHROPIC_BASE_URL"], api_key="none") as client:
                return client.messages.create(**HELLO, max_tokens=9).content[-1].text
        with openai.OpenAI(base_url=variables["OPENAI_BASE_URL"], api_key="none") as client:
            if wire == "responses":
                return client.responses.create(model="a dearer one", input=HELLO["messages"], store=False).output_text
            return client.chat.completions.create(**HELLO).choices[0].message.content

    endpoint.script(says("Hello to you."))
    assert through(endpoint, ask)[0] == "Hello to you."
    (request,), (headers,) = endpoint.requests, endpoint.headers
    assert request["model"] == "org/some-model" and KEY in (headers["x-api-key"] or headers["authorization"])


@pytest.mark.parametrize(
    ("act", "status", "words"),
    [
        (posting("/files"), 404, "Only POST to /chat/completions"),
        (posting("/chat/completions/%2e%2e/%2e%2e/files"), 404, "Only POST"),
        (posting(method="GET"), 404, "Only POST"),
        (posting(json=[1]), 400, "not a JSON object"),
        (posting(content='{"top_p": NaN}'), 400, "not a JSON object"),
        (posting(json=HELLO | {"tools": ["x"]}), 400, "not a JSON object"),
        (posting(json=HELLO | {"tools": [{"type": "function"}, {"type": "web_search"}]}), 400, "web_search is not"),
        (posting(json=HELLO | {"web_search_options": {}}), 400, "web_search_options is not"),
        (posting(json=HELLO | {"Model": "a dearer one"}), 400, "Model is not"),
        (posting(json=HELLO | {"previous_response_id": "r1"}), 400, "previous_response_id is not"),
        (saying({"type": "image_url", "image_url": {"url": "u"}}), 400, "image_url is not"),
        (saying({"image_url": "u", "role": "user"}), 400, "a part with no type is not"),
        (saying({"type": "tool_result", "content": [{"type": "document"}]}), 400, "document is not"),
        (posting(json={"input": [{"id": "stored"}]}), 400, "a part with no type is not"),
        (posting(content=b" " * (MAX_REQUEST_BYTES + 1)), 413, "may have"),
    ],
)
def test_everything_but_plain_inference_is_refused(endpoint, act, status, words):
    answer, _ = through(endpoint, act)
    assert (answer.status_code, endpoint.requests) == (status, []) and words in answer.json()["error"]["message"]


def test_a_trial_has_only_so_many_requests(endpoint):
    statuses, _ = through(endpoint, lambda variables: [posting()(variables).status_code for _ in range(4)])
    assert statuses == [200, 200, 200, 403] and len(endpoint.requests) == 3


@pytest.mark.parametrize(
    ("status", "outage", "rejected"),
    [(400, False, True), (401, False, True), (429, True, True), (503, True, False)],
)
def test_an_error_is_passed_back_without_the_key_and_blamed_on_the_right_side(endpoint, status, outage, rejected):
    endpoint.script(error(status, f"No, {KEY}."))
    answer, proxy = through(endpoint, posting())
    assert answer.status_code == status and KEY not in answer.text
    assert (bool(proxy.outage), proxy.rejected) == (outage, rejected)


def test_an_outage_lasts_until_a_request_works(endpoint):
    answer, proxy = through(endpoint, posting(), f"http://127.0.0.1:{free_port()}")
    assert answer.status_code == 502 and "Nothing answered" in proxy.outage
    endpoint.script(error(503, "Later."))
    assert through(endpoint, lambda variables: [posting()(variables) for _ in "ab"])[1].outage is None


def test_the_owners_headers_are_added_and_never_reach_the_agent(endpoint, monkeypatch):
    monkeypatch.setenv("GATEWAY", "open-sesame")
    endpoint.script(error(400, "No, open-sesame."))
    answer, _ = through(endpoint, posting(), headers={"x-gateway": "$GATEWAY"})
    assert endpoint.headers[0]["x-gateway"] == "open-sesame" and "No, [key]." in answer.text


@pytest.mark.parametrize("provider", CLOUDS)
def test_a_plain_sdk_streams_from_a_cloud(provider, monkeypatch, only_loopback):
    def ask(variables):
        if "ANTHROPIC_BASE_URL" in variables:
            with (
                anthropic.Anthropic(base_url=variables["ANTHROPIC_BASE_URL"], api_key="none") as client,
                client.messages.stream(**HELLO, max_tokens=9) as stream,
            ):
                return stream.get_final_text()
        with openai.OpenAI(base_url=variables["OPENAI_BASE_URL"], api_key="none") as client:
            chunks = client.chat.completions.create(**HELLO, stream=True)
            return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)

    with Cloud(provider, monkeypatch) as cloud:
        cloud.script(says("Hello to you."))
        assert through(cloud, ask, cloud.spec.base_url)[0] == "Hello to you."


def test_credentials_that_are_gone_are_no_fault_of_the_agent(monkeypatch, only_loopback):
    with Cloud("vertex-gemini", monkeypatch) as cloud:
        cloud.issuer.is_revoked = True
        answer, proxy = through(cloud, posting(), cloud.spec.base_url)
    assert answer.status_code == 401 and proxy.rejected and "gcloud auth" in proxy.outage
