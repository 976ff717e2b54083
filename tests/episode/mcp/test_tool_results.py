"""What an agent gets of a server's results, tools and instructions, however they slip from the protocol."""

import base64
import json
import logging
from pathlib import Path

import pytest

from tests.support.endpoint import calls, says
from tests.support.shops import COMMAND, STATELESS, TAKE, called, shop, talk
from tests.support.suites import write
from thinkingbox import InputError, evaluate
from thinkingbox.base.errors import ServerError
from thinkingbox.episode.backends.external.connection import TOOLS_CHANGED
from thinkingbox.episode.mcp.client.rpc import STRAY_OUTPUT_WARNING
from thinkingbox.episode.mcp.client.tool_results import NO_REASON, read_result

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("no_wait_for_late_writes")]
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()


def texts(*parts):
    return {"content": [{"type": "text", "text": part} for part in parts]}


def resource(**fields):
    return {"content": [{"type": "resource", "resource": {"uri": "shop://bins", **fields}}]}


def blob(data, media_type):
    return resource(blob=base64.b64encode(data).decode(), mimeType=media_type)


def read(result, output_schema=None):
    warnings = []
    return read_result(result, output_schema, warnings.append).text, warnings


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (resource(text="rivets"), "[Resource shop://bins]\nrivets"),
        (blob(b"a,b\r\n1,2", "application/octet-stream"), "[Resource shop://bins]\na,b\r\n1,2"),
        (blob(b"caf\xe9", "text/plain; charset=latin-1"), "[Resource shop://bins]\ncafé"),
        (texts("Found.") | {"structuredContent": {"bin": "rivets"}}, 'Found.\n{"bin": "rivets"}'),
        (texts("1") | {"structuredContent": {"rivets": 1}}, '1\n{"rivets": 1}'),
        ({"content": [], "structuredContent": {"result": []}}, '{"result": []}'),
        ({"structuredContent": [1, 2]}, "[1, 2]"),
        (texts(), ""),
        (texts('{\n "n": 1.0}') | {"structuredContent": {"n": 1, "gone": None}}, '{\n "n": 1.0}'),
        (texts("Done.") | {"structuredContent": {"result": "Done."}}, "Done."),
        (texts('{"n": 1}', '{"n": 2}') | {"structuredContent": {"result": [{"n": 1}, {"n": 2}]}}, '{"n": 1}\n{"n": 2}'),
    ],
)
def test_all_that_is_text_is_passed_on_once(result, text):
    assert read(result) == (text, [])


@pytest.mark.parametrize(
    ("result", "text", "warning"),
    [
        ({"content": [{"type": "image", "data": PNG, "mimeType": "image/png"}]}, "image/png, 8 bytes]", "placeholder"),
        ({"content": [{"type": "audio", "data": None}]}, "not text: audio]", "placeholder"),
        (blob(b"\0\1\2", "application/zip"), "application/zip, 3 bytes]", "placeholder"),
        ({"content": [{"type": "resource_link", "uri": "shop://1", "name": "Bin 1"}]}, "shop://1; Bin 1]", "links"),
        ({"content": [], "isError": True}, NO_REASON, "no text"),
        ({"content": "rivets"}, "rivets", "protocol"),
        ({"content": {"type": "text", "text": "rivets"}}, "rivets", "protocol"),
        ({"content": [{"type": "text", "text": {"n": 1}}]}, '{"n": 1}', "protocol"),
        ({"content": [{"type": "json", "json": {"n": 1}}]}, '"json": {"n": 1}}', "protocol"),
        ({"rows": ["rivets"]}, '{"rows": ["rivets"]}', "protocol"),
    ],
)
def test_the_rest_has_a_placeholder_or_is_read_anyway_and_gets_a_warning(result, text, warning):
    got, warnings = read(result)
    assert got.endswith(text) and len(set(warnings)) == 1 and warning in warnings[0]


@pytest.mark.parametrize("schema", [{"required": ["day"]}, {"type": "nonsense"}, {"$ref": "shop://elsewhere"}])
def test_a_result_that_misses_its_output_schema_is_passed_on(schema):
    text, [warning] = read(texts("{}") | {"structuredContent": {}}, schema)
    assert text == "{}" and "output schema" in warning
    assert read(texts("{}") | {"structuredContent": {}}, {"type": "object"}) == ("{}", [])


@pytest.mark.parametrize(
    "noise",
    [b"open\n", b"caf\xe9\n", b"no newline... ", b'{"id": 2, "error": "logged", "level": 1}\n', b'{"id": ', b"7\n"],
)
def test_what_a_server_prints_among_its_messages_is_skipped(noise, caplog):
    result, connection = called(f"send = lambda message: out({noise!r} + encode(message) + b'\\n')")
    assert (result.text, connection.warnings) == ("[[7]]", {STRAY_OUTPUT_WARNING})
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize(
    "twist",
    [
        "send = lambda message: out(b'\\n' + encode(message) + b'\\r\\n')",
        "send = lambda message: out(encode([message]) + b'\\n')",
        "encode = lambda message: json.dumps(message | {'id': str(message['id'])}).encode()",
        "encode = lambda message: json.dumps({'id': message['id'], 'result': message['result']}).encode()",
        "encode = lambda message: json.dumps(message | {'error': None}).encode()",
        "about = {}",
        """
        def call(*given):
            send({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "loud", "data": 1}})
            send({"jsonrpc": "2.0", "method": "shop/own", "params": [1]})
            assert ask("ping") == {}
            return plain(*given)
        """,
    ],
)
def test_a_harmless_protocol_deviation_or_a_log_message_changes_nothing(twist, caplog):
    result, connection = called(twist)
    assert (result.text, connection.warnings, caplog.records) == ("[[7]]", set(), [])


@pytest.mark.parametrize("transport", ["stdio", "http"])
class TestEitherTransport:
    def test_a_huge_result_comes_whole(self, transport):
        assert called("call = lambda *_: text('x' * 3_000_000)", transport)[0].text == "x" * 3_000_000

    @pytest.mark.parametrize("bad", [b"\xe9", b"\\ud83d"])
    def test_text_that_is_not_unicode_costs_one_character(self, transport, bad, caplog):
        twist = f"encode = lambda message: json.dumps(message).encode().replace(b'[[7]]', b'caf' + {bad!r})"
        result, connection = called(twist, transport)
        assert (result.text, result.error, caplog.records) == ("caf\ufffd", False, [])
        assert ["UTF-8" in warning for warning in connection.warnings] == [True]

    def test_a_result_that_is_no_object_is_read(self, transport):
        assert called("call = lambda *_: 'rivets'", transport)[0].text == "rivets"

    @pytest.mark.parametrize("era", ["", STATELESS])
    def test_a_protocol_error_comes_with_its_details(self, transport, era):
        result, _ = called(era, transport, "SELECT nothing FROM nowhere")
        assert result.error and result.text.endswith('{"sqlite": "SQLITE_ERROR"}')


def test_a_server_that_prints_as_it_shuts_down_is_left_to_finish():
    called("""
        import atexit, time
        @atexit.register
        def save():
            out(b"Saving\\n")
            time.sleep(0.2)
            Path("saved").touch()
    """)
    assert Path("saved").exists()


def test_one_malformed_tool_does_not_affect_the_others():
    _, connection = called("""
        tools += [{"name": "bare"}, {"name": "snake", "input_schema": {"type": "object"}, "description": None}, {}, 7]
    """)
    schemas = {name: tool.spec.input_schema for name, tool in connection.listed.items()}
    assert list(schemas) == ["sql", "take", "bare", "snake"] and schemas["snake"] == {"type": "object"}
    assert len(connection.warnings) == 3


@pytest.mark.parametrize("adds", [True, False])
def test_a_list_of_tools_that_changes_gets_a_warning(adds):
    _, connection = called(f"""
        def call(*given):
            tools.extend([{{"name": "new", "inputSchema": {{}}}}] * {adds})
            send({{"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}})
            return plain(*given)
    """)
    assert connection.warnings == ({TOOLS_CHANGED} if adds else set())


def test_a_model_gets_the_instructions_and_the_data_and_the_run_warns_once(cli, endpoint, wire):
    shop("""
        out(b"shop open\\n")
        about["instructions"] = f"Count twice. The file is {sys.argv[1]}."
        call = lambda *given: {"content": [{"type": "resource", "resource": {"text": "Shelf 9"}}, *plain(*given)["content"]]}
    """)
    endpoint.script(*[calls(("take", TAKE)), says("Taken."), calls(("end_conversation", {}))] * 2)
    done = cli("eval", "--suite", "shop", *endpoint.flags, "-k", 2, "-c", 1, "--workers", 1, "--json", "-o", "run")
    assert (done.json["passed"], done.json["warnings"]) == (2, [STRAY_OUTPUT_WARNING])
    assert done.err.count(STRAY_OUTPUT_WARNING) == 1 and "Traceback" not in done.err
    sent = json.dumps(endpoint.requests[1])
    assert "Count twice. The file is /trial-data/trial.sqlite." in sent and "Shelf 9" in sent


def test_instructions_change_the_hash_of_no_other_suite_and_can_be_left_out():
    before = shop()
    assert before.hash == "6172332da9fbe5a5"
    telling = "about['instructions'] = 'Count twice.'"
    assert "Count twice." in shop(telling).instructions
    assert shop(telling, server={"instructions": False}).hash == before.hash
    assert shop("about['instructions'] = 'You keep the stock.'").hash == before.hash


def test_a_secret_in_the_instructions_is_not_stored(monkeypatch):
    monkeypatch.setenv("SHOP_DSN", "db://clerk:hunter2@shop")
    monkeypatch.setenv("SHOP_MODE", "test")
    twist = "import os; about['instructions'] = f\"A {os.environ['MODE']} of {os.environ['DSN']}.\""
    task = shop(twist, server={"env": {"DSN": "${SHOP_DSN}", "MODE": "${SHOP_MODE}"}})
    assert "A test of ${SHOP_DSN}." in task.instructions


def test_a_run_from_before_the_server_had_instructions_is_regraded_and_can_be_resumed_without_them(cli):
    before, seen = shop(), []

    def agent(session):
        seen.append(session.instructions)
        session.call("take", TAKE)

    evaluate(agent, suite="shop", trials=1, output="run")
    telling = "about['instructions'] = 'Count twice.'"
    shop(telling)
    assert cli("regrade", "run", "-o", "again", "--json").json["passed"] == 1
    with pytest.raises(InputError, match="the task take changed"):
        evaluate(agent, resume="run", trials=2)
    shop(telling, server={"instructions": False})
    assert evaluate(agent, resume="run", trials=2).passed == 2 and seen == [before.instructions] * 2


@pytest.mark.parametrize("code", [-32600, -32601])
def test_an_error_in_answer_to_a_notification_is_not_taken_for_the_next_requests(code):
    twist = f"""
def lines(real=sys.stdin):
    for line in real:
        if "id" not in json.loads(line):
            send({{"jsonrpc": "2.0", "id": None, "error": {{"code": {code}, "message": "Unknown method"}}}})
        yield line
sys.stdin = lines()
"""
    assert called(twist)[0].text == "[[7]]"


@pytest.mark.parametrize("number", [None, "server-error"])
def test_a_session_that_has_expired_is_a_fault_at_once(number, monkeypatch):
    monkeypatch.setattr("thinkingbox.episode.backends.external.connection.CALL_TIMEOUT", 10)
    twist = f"""
answer, requests = reply_to, []
def reply_to(message):
    requests.append(message["method"])
    if "tools/call" in requests:
        return {{"id": {number!r}, "error": {{"code": -32600, "message": "Session not found"}}}}
    return answer(message)
"""
    with pytest.raises(ServerError, match="failed during the call of sql: Session not found"):
        called(twist, "http")


def test_a_call_that_takes_too_long_is_cancelled():
    write("twist.py", "def call(*_): return text(Path('next.json').write_text(sys.stdin.readline()))")
    with pytest.raises(ServerError, match="took over"):
        talk([*COMMAND, ":memory:"], "stdio", lambda connection: connection.call("sql", {}, seconds=0.05))
    assert json.loads(Path("next.json").read_text())["method"] == "notifications/cancelled"


def test_a_gateways_outage_is_not_the_tools_error():
    twist = """
def call(*_): raise TimeoutError
def post(self, plain=Http.do_POST):
    try: plain(self)
    except TimeoutError: self.send_error(502)
Http.do_POST = post
"""
    with pytest.raises(ServerError, match="the call of sql"):
        called(twist, "http")
