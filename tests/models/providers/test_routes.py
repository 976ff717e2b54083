"""The way to a model: proxies, a company's certificates, redirects, and a gateway's headers."""

import gc
from pathlib import Path

import pytest

from tests.support.attempts import ended, one_trial
from tests.support.command import free_port
from tests.support.endpoint import Endpoint, Http, calls, error, says
from tests.support.network import HOST, Proxy, serve_tls
from thinkingbox.base.network import proxy_for

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("only_loopback")]
SECRET = "c2VjcmV0LW9mLXRoZS1nYXRld2F5"


@pytest.fixture
def refused(cli, endpoint, short_waits):
    """The one line with which a run stops."""

    def run(*flags):
        errors = cli(
            "eval", "--domain", "kiosk", "-n", 1, "-k", 1, "--max-retries", 0, *endpoint.flags, *flags, status=2
        ).err
        [line] = [line for line in errors.splitlines() if line.startswith("error: ")]
        assert "Traceback" not in errors and SECRET not in errors
        return line

    return run


@pytest.fixture
def secure(wire, monkeypatch):
    """An endpoint with a company's certificate, which is not trusted yet."""
    server = Endpoint()
    server.certificate, server.url = serve_tls(server), server.url.replace("http:", "https:")
    server.speak(wire)
    with server:
        yield server


@pytest.mark.parametrize(
    ("variable", "value"),
    [("http_proxy", "http://{}"), ("HTTP_PROXY", "{}"), ("ALL_PROXY", "socks://{}"), ("all_proxy", "ftp://[")],
)
def test_loopback_never_goes_through_a_proxy(trial, endpoint, wire, monkeypatch, variable, value):
    with Proxy(endpoint.server_port, refusal=502) as proxy:
        monkeypatch.setenv(variable, value.format(proxy.address))
        monkeypatch.setenv("NO_PROXY", "[::1,*:x,a b,10.0.0.0/99")
        trial()
    assert endpoint.requests and proxy.clients == 0


@pytest.mark.parametrize(
    ("variable", "value"),
    [("http_proxy", "{}"), ("HTTP_PROXY", "http://{}"), ("ALL_PROXY", "socks5://{}"), ("all_proxy", "socks://{}")],
)
def test_another_host_is_reached_through_the_proxy(trial, endpoint, wire, plain, monkeypatch, variable, value):
    endpoint.script(*plain.turns)
    with Proxy(endpoint.server_port) as proxy:
        monkeypatch.setenv(variable, value.format(proxy.address))
        assert ended(trial("--base-url", f"http://{HOST}/v1")) == ("pass", "done")


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("status", [407, 502])
def test_a_proxy_that_refuses_is_named_without_its_password(refused, wire, monkeypatch, scheme, status):
    with Proxy(None, refusal=status) as proxy:
        monkeypatch.setenv(f"{scheme}_proxy", f"http://me:{SECRET}@{proxy.address}")
        line = refused("--base-url", f"{scheme}://{HOST}/v1")
    assert str(status) in line and f"the proxy {proxy.address} of {scheme}_proxy" in line and "NO_PROXY" in line


@pytest.mark.parametrize(
    "value", ["http://127.0.0.1:{}", "socks5://127.0.0.1:{}", "socks4://127.0.0.1:{}", "http://:x"]
)
def test_a_proxy_that_is_down_or_malformed_is_named(refused, wire, monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value.format(free_port()))
    assert "ALL_PROXY" in refused("--base-url", f"https://{HOST}/v1")


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # httpcore2 leaves that socket open.
def test_a_socks_address_that_speaks_something_else_is_named(refused, wire, monkeypatch):
    with Proxy(None, refusal=400) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        line = refused("--base-url", f"https://{HOST}/v1")
    gc.collect()
    assert "does not speak SOCKS" in line and "ALL_PROXY" in line


@pytest.mark.parametrize(
    ("exempt", "url", "is_direct"),
    [
        ("*", "https://a.example", True),
        ("x, .example", "https://a.example", True),
        ("*.example;x", "https://a.example", True),
        ("A.example:443", "https://a.example", True),
        ("https://a.example/", "https://a.example", True),
        ("a.example:8443", "https://a.example", False),
        ("ample", "https://a.example", False),
        (",[,/,.", "https://a.example", False),
        ("192.0.2.0/24", "https://192.0.2.7:8000", True),
        ("192.0.2.7:8000", "https://192.0.2.7:8000", True),
        ("192.0.2.8", "https://192.0.2.7", False),
        ("2001:db8::/32", "https://[2001:db8::1]", True),
        ("", "https://localhost", True),
        ("", "https://0.0.0.0:8000", True),
        ("", "https://[::1]:8000", True),
    ],
)
def test_no_proxy_is_read_as_people_write_it(monkeypatch, exempt, url, is_direct):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:1")
    monkeypatch.setenv("no_proxy", exempt)
    assert (proxy_for(url) is None) == is_direct


def test_a_companys_certificate_is_refused_by_name_until_it_is_trusted(cli, refused, secure, plain, monkeypatch):
    line = refused(*secure.flags)
    assert "TLS certificate is not trusted" in line and "SSL_CERT_FILE" in line
    monkeypatch.setenv("SSL_CERT_FILE", secure.certificate)
    secure.script(*plain.turns)
    with Proxy(secure.server_port) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.address)
        row = one_trial(cli, plain.task, *secure.flags, "--base-url", f"https://{HOST}/v1")
    assert ended(row) == ("pass", "done")


@pytest.mark.parametrize("file", ["gone.pem", "empty.pem"])
def test_a_file_with_no_certificates_is_named(refused, endpoint, monkeypatch, file):
    Path("empty.pem").write_text("none")
    monkeypatch.setenv("SSL_CERT_FILE", file)
    assert "SSL_CERT_FILE must name" in refused("--base-url", endpoint.url.replace("http:", "https:"))


def test_https_to_a_plain_server_is_named(refused, wire):
    with Proxy(None, refusal=400) as plain_server:
        assert "does not speak TLS" in refused("--base-url", f"https://{plain_server.address}/v1")


def test_a_redirect_is_followed_only_on_the_same_host(refused, trial, endpoint, side, wire):
    endpoint.script(Http(307, "", {"Location": f"{side.url}/chat/completions"}))
    assert f"redirects to {side.url.removesuffix('/v1')}" in refused() and side.requests == []
    endpoint.script(Http(307, "", {"Location": f"/again{endpoint.paths[0]}"}))
    trial()
    assert endpoint.paths[2].startswith("/again")


def test_each_model_gets_its_own_headers_and_no_value_is_stored(cli, trial, endpoint, side, wire, plain, monkeypatch):
    monkeypatch.setenv("OURS", SECRET)
    monkeypatch.setenv("THEIRS", "dGhlIG90aGVyIGdhdGV3YXk")
    side.answer = lambda request: says("Yes, please.")
    endpoint.answer = lambda request: error(400, f"Your header was {SECRET}.")
    endpoint.script(says("How can I help?"))
    ours = ("--header", "X-Gateway: $OURS", "--header", "Authorization: Bearer ${OURS}")
    trial(*ours, *side.flags_as("user"), "--user-header", "X-Team: $THEIRS", "--max-retries", 0, status=3)
    assert (endpoint.headers[0]["X-Gateway"], endpoint.headers[0].get_all("Authorization")) == (
        SECRET,
        [f"Bearer {SECRET}"],
    )
    assert side.headers[0]["X-Team"] == "dGhlIG90aGVyIGdhdGV3YXk"
    assert SECRET not in str(side.headers[0]) and "X-Team" not in endpoint.headers[0]
    kept = b"".join(file.read_bytes() for file in Path("run").iterdir() if file.is_file())
    assert SECRET.encode() not in kept and SECRET not in cli("export", "run").out

    endpoint.answer = lambda request: calls(("end_conversation", {}))
    monkeypatch.delenv("OURS")
    assert "needs OURS" in cli("eval", "--resume", "run", status=2).err
    monkeypatch.setenv("OURS", "a-value-that-was-rotated")
    cli("eval", "--resume", "run")
    assert endpoint.headers[-1]["X-Gateway"] == "a-value-that-was-rotated"


@pytest.mark.parametrize(
    ("header", "words"),
    [
        (f"X-Gateway: {SECRET}", "cannot hold a value"),
        (f"X-Gateway: {SECRET} $OURS", "cannot hold a value"),
        ("X-Gateway: ", "in single quotes"),
        (SECRET, "is spelled 'Name: $VARIABLE'"),
        ("X-Gateway: $UNSET", "needs UNSET"),
        ("X-Gateway: $OURS", "line break"),
        ("Content-Length: $OURS", "fills in the header"),
    ],
)
def test_a_header_that_cannot_be_used_is_refused_and_not_shown(refused, endpoint, monkeypatch, header, words):
    monkeypatch.setenv("OURS", f"{SECRET}\nmore")
    assert words in refused("--header", header) and endpoint.requests == []


@pytest.mark.parametrize(("exempt", "passed_on"), [("", "127.0.0.1"), ("a.example", "a.example,127.0.0.1"), ("*", "*")])
def test_a_command_keeps_its_exemptions_and_reaches_its_trial_directly(cli, plain, monkeypatch, exempt, passed_on):
    monkeypatch.setenv("no_proxy", exempt)
    one_trial(cli, plain.task, "--agent-command", 'echo "<$NO_PROXY $no_proxy>"')
    assert f"<{passed_on} {passed_on}>" in cli("show", plain.task.id, "--run", "run").out
