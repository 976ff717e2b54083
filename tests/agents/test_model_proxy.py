import asyncio

import anthropic
import httpx2
import openai
import pytest

from tests.support.command import free_port
from tests.support.endpoint import error, says
from thinkingbox.agents.model_proxy import LARGEST_REQUEST, ModelProxy
from thinkingbox.records.run import ModelSpec
from thinkingbox.serving.http import open_gateway

KEY = "the-owners-key-0123456789"
HELLO = {"model": "a dearer one", "messages": [{"role": "user", "content": "Hello."}]}


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)


def through(endpoint, act, url=None):
    """What `act` returns, given an agent's variables; and the proxy."""

    async def main():
        base = url or (endpoint.url.removesuffix("/v1") if "anthropic" in endpoint.model else endpoint.url)
        async with httpx2.AsyncClient() as client, open_gateway() as gateway:
            proxy = ModelProxy(ModelSpec(name=endpoint.model, base_url=base), client, most_requests=3)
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
        (posting(content=b" " * (LARGEST_REQUEST + 1)), 413, "may have"),
    ],
)
def test_all_but_plain_inference_is_refused(endpoint, act, status, words):
    answer, _ = through(endpoint, act)
    assert (answer.status_code, endpoint.requests) == (status, []) and words in answer.json()["error"]["message"]


def test_a_trial_has_only_so_many_requests(endpoint):
    statuses, _ = through(endpoint, lambda variables: [posting()(variables).status_code for _ in range(4)])
    assert statuses == [200, 200, 200, 403] and len(endpoint.requests) == 3


@pytest.mark.parametrize(
    ("status", "outage", "rejected"),
    [(400, False, True), (401, False, True), (429, True, True), (503, True, False)],
)
def test_an_error_is_passed_back_without_the_key_and_laid_at_the_right_door(endpoint, status, outage, rejected):
    endpoint.script(error(status, f"No, {KEY}."))
    answer, proxy = through(endpoint, posting())
    assert answer.status_code == status and KEY not in answer.text
    assert (bool(proxy.outage), proxy.rejected) == (outage, rejected)


def test_an_outage_lasts_until_a_request_works(endpoint):
    answer, proxy = through(endpoint, posting(), f"http://127.0.0.1:{free_port()}")
    assert answer.status_code == 502 and "Nothing answered" in proxy.outage
    endpoint.script(error(503, "Later."))
    assert through(endpoint, lambda variables: [posting()(variables) for _ in "ab"])[1].outage is None
