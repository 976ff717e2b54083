"""What a call sends to a REST API, and what comes back."""

import asyncio
import json
from pathlib import Path

import httpx2
import pytest

from tests.support.command import free_port
from tests.support.rest_servers import ScriptedApi
from tests.support.suites import write
from thinkingbox.base.errors import ServerError
from thinkingbox.episode.backends.external.rest.api import RestApi
from thinkingbox.episode.backends.external.rest.connection import RestServer
from thinkingbox.episode.backends.external.rest.document import read_description
from thinkingbox.episode.backends.external.rest.recorded_calls import call_of
from thinkingbox.episode.backends.external.rest.requests import build_request
from thinkingbox.episode.backends.external.tool_connection import credentials_in
from thinkingbox.episode.mcp.client.options import ConnectionOptions

pytestmark = pytest.mark.usefixtures("only_loopback")
TOKEN = "q7Xw2Lk9Zp4Rt8Vb1"
SPEC = """
openapi: 3.1.0
servers: [{url: "https://production.example/v9"}]
paths:
  /files/{name}:
    servers: [{url: "https://files.production.example"}]
    get:
      operationId: get
      servers: [{url: "https://get.production.example"}]
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: integer}}}
        - {name: sort, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - {name: where, in: query, style: deepObject, schema: {type: object}}
        - {name: old, in: query, schema: {type: boolean}}
        - {name: X-Why, in: header, schema: {type: string}}
    put:
      operationId: put
      requestBody:
        content:
          application/json: {schema: &fields {properties: {note: {type: string}, size: {type: integer}}}}
    post:
      operationId: form
      requestBody: {content: {application/x-www-form-urlencoded: {schema: *fields}}}
    patch:
      operationId: upload
      requestBody: {content: {multipart/form-data: {schema: *fields}}}
  /files/{name}/secrets:
    get: {operationId: secrets}
"""


@pytest.fixture
def server():
    with ScriptedApi() as running:
        yield running


@pytest.fixture
def api():
    return RestApi(read_description(write("api.yaml", SPEC)))


@pytest.fixture
def call(api, server):
    rest = RestServer(lambda: api)

    async def make(tool, arguments, url):
        options = ConnectionOptions(secrets={"TOKEN": TOKEN})
        async with rest.connect(url, {"Authorization": f"Bearer {TOKEN}"}, options) as connection:
            return await connection.call(tool, arguments)

    return lambda tool, url=f"{server.url}/v1", **arguments: asyncio.run(make(tool, arguments, url))


def test_a_request_goes_to_the_suites_url_whatever_the_description_names(call, server):
    arguments = {"tag": [1, 2], "sort": ["a", "b"], "where": {"x": "&"}, "old": False, "X-Why": "audit", "new": None}
    assert not call("get", name="a b?#", **arguments).error
    [request] = server.requests
    assert request.path == "/v1/files/a%20b%3F%23?tag=1&tag=2&sort=a%2Cb&where%5Bx%5D=%26&old=false"
    assert (request.headers["X-Why"], request.headers["Authorization"]) == ("audit", f"Bearer {TOKEN}")


def test_a_body_is_json_or_a_form(call, server):
    for tool in ("put", "form", "upload"):
        call(tool, name="a", note="é & b", size=None)
    as_json, form, multipart = server.requests
    assert json.loads(as_json.content) == {"note": "é & b", "size": None}
    assert (form.content, form.headers["Content-Type"]) == (b"note=%C3%A9+%26+b", "application/x-www-form-urlencoded")
    assert 'name="note"\r\n\r\né & b\r\n'.encode() in multipart.content and b"size" not in multipart.content


@pytest.mark.parametrize("name", ["..", ".", "../../admin", "%2e%2e", "a\\..\\b", "..;x", "", None, "a/secrets"])
def test_a_path_argument_cannot_lead_to_another_path(call, server, name):
    assert call("get", name=name).error
    assert server.requests == []


def test_a_full_url_in_a_path_argument_is_only_text(call, server):
    call("get", name="https://production.example/x")
    assert [request.path for request in server.requests] == ["/v1/files/https:%2F%2Fproduction.example%2Fx"]


def test_a_header_argument_cannot_add_a_header(call, server):
    assert "only printable ASCII" in call("get", name="a", **{"X-Why": "a\r\nHost: b"}).text
    assert server.requests == []


@pytest.mark.parametrize(
    ("status", "body", "text", "error"),
    [
        (404, b"No such file.", "HTTP 404 Not Found: No such file.", True),
        (500, b"", "HTTP 500 Internal Server Error", True),
        (204, b"", "HTTP 204 No Content", False),
        (200, b"\x89PNG\0\0", "[binary data, 6 bytes]", False),
        (200, f"You sent {TOKEN}".encode(), "You sent ${TOKEN}", False),
    ],
)
def test_an_answer_becomes_the_tools_result(call, server, status, body, text, error):
    server.answer = lambda request: (status, body)
    result = call("get", name="a")
    assert (result.text, result.error) == (text, error)


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_an_outage_is_no_result(call, server, status):
    server.answer = lambda request: (status, b"")
    with pytest.raises(ServerError, match=f"during the call of get. It answered HTTP {status}"):
        call("get", name="a")


def test_a_server_that_is_not_running_is_an_outage(call):
    with pytest.raises(ServerError, match="Is it running"):
        call("get", url=f"http://127.0.0.1:{free_port()}", name="a")


def test_a_token_that_expires_is_an_outage_and_a_forbidden_call_is_not(call, server):
    server.answer = lambda request: (401 if request.method == "PUT" else 200, {})
    call("get", name="a")
    assert call("put", name="a").error
    server.answer = lambda request: (401, {})
    with pytest.raises(ServerError, match="no longer accepts the credentials"):
        call("put", name="a")


def test_a_redirect_is_followed_under_the_url(call, server):
    server.answer = lambda request: (200, b"Saved") if request.path[-1] == "/" else (307, b"", {"Location": "a/"})
    assert call("put", name="a", size=2).text == "Saved"
    assert server.requests[1].content == b'{"size": 2}' and TOKEN in server.requests[1].headers["Authorization"]


@pytest.mark.parametrize("place", ["{other}/v1/files/a", "/production/files/a", "/v1/%2e%2e/admin"])
def test_a_redirect_is_followed_nowhere_else(call, server, place):
    with ScriptedApi() as other:
        server.answer = lambda request: (307, b"", {"Location": place.format(other=other.url)})
        assert call("put", name="a").error
    assert (len(server.requests), other.requests) == (1, [])


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get", {"name": "a b/c", "tag": [1], "sort": ["a", "7"], "old": True, "X-Why": "audit", "other": "1"}),
        ("put", {"name": "007", "note": None, "size": 2, "other": [1]}),
        ("form", {"name": "a", "note": "12", "size": 12}),
        ("upload", {"name": "a", "note": "é\nb", "size": 12}),
    ],
)
def test_a_request_reads_back_as_the_call_that_makes_it(api, tool, arguments):
    request = build_request(api, tool, arguments, "http://127.0.0.1", {})
    request.read()
    assert call_of(api, request.url.raw_path.decode().partition("?")[0], request) == (tool, arguments)


def test_an_agents_own_credentials_are_not_recorded():
    scheme = {"type": "apiKey", "in": "query", "name": "Token"}
    file = Path("keyed.json")
    file.write_text(json.dumps({"swagger": "2.0", "securityDefinitions": {"key": scheme}}))
    request = httpx2.Request("GET", "http://127.0.0.1/me?Token=a&access_token=b&page=c")
    assert call_of(RestApi(read_description(file)), "/me", request) == ("GET /me", {"page": "c"})


@pytest.mark.parametrize(
    ("headers", "found"),
    [
        ({"Authorization": "token typed"}, {"Authorization": "typed"}),
        ({"X-Acme": "from-env", "Accept-Language": "de"}, {"NAME": "from-env"}),
        ({"X-Tenant-Id": "from-env"}, {}),
        ({"Cookie": "sid=one; csrf=two==; who=from-env"}, {"sid": "one", "csrf": "two==", "NAME": "from-env"}),
    ],
)
def test_credentials_are_told_from_other_headers(headers, found):
    assert credentials_in(headers, {"NAME": "from-env"}) == found


def test_a_request_that_the_description_lacks_is_named_by_its_path(api):
    request = httpx2.Request("POST", "http://127.0.0.1/login?next=a", json={"user": "ada"})
    assert call_of(api, "/login", request) == ("POST /login", {"body": {"user": "ada"}, "next": "a"})
