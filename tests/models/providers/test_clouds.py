"""Bedrock, Vertex and Azure, through the clouds' own libraries, with made-up credentials on loopback."""

import asyncio
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.attempts import ended, kiosk_solutions, one_trial
from tests.support.clouds import AWS_FRAMES, CLOUDS, LOCATION, PROJECT, REGION, Cloud, exception_frame
from tests.support.endpoint import Stream, calls, error, replaying, says
from thinkingbox.base.errors import InputError
from thinkingbox.base.secret_detection import redact_possible_keys
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import Model
from thinkingbox.models.providers.catalog import PROVIDERS, base_url_of
from thinkingbox.models.providers.clouds import token_renewal

pytestmark = [pytest.mark.heavy, pytest.mark.usefixtures("only_loopback")]
one_of_each = pytest.mark.parametrize("cloud", ["bedrock", "vertex", "azure"], indirect=True)


@pytest.fixture(params=CLOUDS)
def cloud(request, monkeypatch):
    with Cloud(request.param, monkeypatch) as running:
        yield running


@pytest.fixture
def clock(monkeypatch):
    """A test moves the time of the renewals forward by setting `ahead`."""
    moved = SimpleNamespace(ahead=0, time=lambda: time.time() + moved.ahead)
    monkeypatch.setattr(token_renewal, "time", moved)
    return moved


def chatting(cloud, act):
    """Run `act`, given a function that makes so many requests at once."""

    async def main():
        cloud.answer = lambda request: says("Hello to you.")
        settings = {"max_tokens": 99} if PROVIDERS[cloud.provider].wire == "messages" else {"store": False}
        async with Model(cloud.spec.model_copy(update={"settings": settings}), "agent", max_retries=0) as model:

            async def ask(times=1):
                chats = [model.start("Be brief.", [], UsageMeter()) for _ in range(times)]
                for chat in chats:
                    chat.add_user("Hello.")
                await asyncio.gather(*(chat.next_turn() for chat in chats))

            await act(ask)

    asyncio.run(main())


def stored():
    return b"".join(file.read_bytes() for file in Path("run").iterdir() if file.is_file())


def test_a_trial_passes_with_the_clouds_usual_credentials_and_has_a_cost(cli, cloud, plain):
    cloud.script(*plain.turns)
    row = one_trial(cli, plain.task, *cloud.flags)
    assert ended(row) == ("pass", "done") and row["cost"] > 0
    assert set(cloud.models) == {("google/" if cloud.provider == "vertex-gemini" else "") + CLOUDS[cloud.provider]}
    assert not [secret for secret in cloud.issuer.issued if secret.encode() in stored()]
    scopes = {"azure": "https://cognitiveservices.azure.com/.default", "foundry": "https://ai.azure.com/.default"}
    if cloud.provider in scopes:
        assert cloud.issuer.scopes == {scopes[cloud.provider]}


def test_a_key_takes_the_place_of_the_chain(cli, cloud, plain, monkeypatch):
    monkeypatch.setenv(PROVIDERS[cloud.provider].key_variable, key := cloud.issuer.issue())
    monkeypatch.setenv("ANTHROPIC_API_KEY", "of-another-provider")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: of-another-provider")
    one_trial(cli, plain.task, *cloud.flags)
    assert set(cloud.tokens) == set(cloud.issuer.issued) == {key} and "another" not in str(cloud.headers[0])


@pytest.mark.parametrize("cloud", ["bedrock", "bedrock-mantle", "vertex", "foundry"], indirect=True)
def test_claude_takes_a_temperature_and_its_conversation_is_cached(cli, cloud, plain):
    cloud.script(*plain.turns)
    assert ended(one_trial(cli, plain.task, *cloud.flags, "--temperature", 0)) == ("pass", "done")
    for request in cloud.requests:
        marked = request if cloud.provider == "foundry" else request["messages"][-1]["content"][-1]
        assert marked["cache_control"] == {"type": "ephemeral"} and str(request).count("ephemeral") == 2


@pytest.mark.parametrize("cloud", ["bedrock"], indirect=True)
def test_an_arn_names_a_model_and_its_region(cli, cloud, plain, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    arn = f"arn:aws:bedrock:{REGION}:123456789012:application-inference-profile/abc123"
    one_trial(cli, plain.task, "-m", f"bedrock/{arn}", "--base-url", cloud.url)
    assert set(cloud.models) == {arn}


@pytest.mark.parametrize("cloud", ["bedrock"], indirect=True)
def test_an_exception_within_bedrocks_stream_is_retried(cli, cloud, plain):
    throttled = Stream([exception_frame("throttlingException", "Too many tokens, please wait.")], AWS_FRAMES)
    cloud.script(plain.turns[0], throttled, *plain.turns[1:])
    assert ended(one_trial(cli, plain.task, *cloud.flags)) == ("pass", "done")


def test_requests_share_one_token_and_one_renewal(cloud, clock):
    async def act(ask):
        await ask(8)
        cloud.issuer.lifetime, clock.ahead = 7200, 3600
        await ask(8)

    chatting(cloud, act)
    first, second = cloud.issuer.issued
    assert cloud.tokens == [first] * 8 + [second] * 8
    assert redact_possible_keys(f"{first} {second}") == "[key] [key]"


@one_of_each
def test_requests_go_on_while_a_renewal_is_slow(cloud, clock):
    async def act(ask):
        await ask()
        cloud.issuer.may_answer.clear()
        cloud.issuer.lifetime, clock.ahead = 7200, 3400
        await ask(4)
        assert len(cloud.issuer.issued) == 1
        cloud.issuer.may_answer.set()
        while len(set(cloud.tokens)) == 1:
            await ask()

    chatting(cloud, act)
    assert len(cloud.issuer.issued) == 2


@one_of_each
def test_a_renewal_that_fails_for_a_moment_is_tried_again(cloud, clock):
    async def act(ask):
        await ask()
        cloud.issuer.failures, cloud.issuer.lifetime, clock.ahead = 2, 7200, 3600
        await ask(4)

    chatting(cloud, act)
    assert cloud.issuer.failures == 0 and cloud.tokens[-1] == cloud.issuer.issued[1]


@one_of_each
def test_a_token_that_is_refused_before_its_end_is_replaced_once(cloud):
    async def act(ask):
        await ask()
        cloud.issuer.valid.clear()
        await ask(8)

    chatting(cloud, act)
    assert len(cloud.issuer.issued) == 2 and len(cloud.tokens) == 9


@one_of_each
def test_credentials_that_go_stop_the_run_in_a_line_and_it_resumes_in_the_same_place(cli, cloud, plain, monkeypatch):
    def revoke(request):
        cloud.issuer.is_revoked = True
        cloud.issuer.valid.clear()
        return plain.turns[0]

    cloud.answer = revoke
    cloud.script(*plain.turns, calls(("end_conversation", {})))
    trials = (plain.task.id, "--domain", "kiosk", "-k", 2, "--concurrency", 1)
    errors = cli("eval", *trials, "-o", "run", *cloud.flags, status=3).err
    [line] = [line for line in errors.splitlines() if "credentials could not be renewed" in line]
    assert "login" in line and "Traceback" not in errors
    cloud.issuer.is_revoked = False
    cloud.answer = replaying(kiosk_solutions())
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "another-project")
    monkeypatch.setenv("GOOGLE_CLOUD_LOCATION", "us-east5")
    cli("eval", "--resume", "run")
    assert [ended(row) for row in cli("export", "run").lines] == [("pass", "done")] * 2


@one_of_each
def test_a_token_in_a_variable_that_expires_stops_the_run(cloud, monkeypatch):
    variable = PROVIDERS[cloud.provider].key_variables[-1]
    monkeypatch.setenv(variable, cloud.issuer.issue())

    async def act(ask):
        await ask()
        cloud.issuer.valid.clear()
        await ask()

    with pytest.raises(InputError, match=f"refused the key in {variable} .* may have expired") as raised:
        chatting(cloud, act)
    assert os.environ[variable] not in str(raised.value)


def test_with_no_credentials_one_line_says_how_to_sign_in(cli, cloud, monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", PROJECT)
    for name in ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "GOOGLE_APPLICATION_CREDENTIALS", "AZURE_FEDERATED_TOKEN_FILE"):
        monkeypatch.delenv(name, raising=False)
    last = cli("eval", "-n", 1, "-k", 1, *cloud.flags, status=2).err.splitlines()[-1]
    assert "credentials" in last and "login`" in last and PROVIDERS[cloud.provider].key_variable in last
    assert cloud.requests == []


@pytest.mark.parametrize(
    ("provider", "module", "extra"),
    [("bedrock", "boto3", "aws"), ("vertex", "google.auth", "google"), ("foundry", "azure.identity", "azure")],
)
def test_a_missing_library_is_named_with_its_extra(cli, endpoint, monkeypatch, provider, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"the extra [{extra}]" in cli("eval", "-m", f"{provider}/claude", "--base-url", endpoint.url, status=2).err


PLACE = f"v1/projects/{PROJECT}/locations"


@pytest.mark.parametrize(
    ("model", "variables", "given", "address"),
    [
        ("bedrock/m", f"AWS_DEFAULT_REGION={REGION}", None, f"https://bedrock-runtime.{REGION}.amazonaws.com"),
        (
            "bedrock/m",
            "AWS_CONFIG_FILE=config AWS_PROFILE=work",
            None,
            "https://bedrock-runtime.ap-south-1.amazonaws.com",
        ),
        ("bedrock/arn:aws:bedrock:us-west-2:1:x/y", "", None, "https://bedrock-runtime.us-west-2.amazonaws.com"),
        ("bedrock-mantle/m", f"AWS_REGION={REGION}", None, f"https://bedrock-mantle.{REGION}.api.aws/anthropic"),
        ("vertex/m", "", None, f"https://aiplatform.googleapis.com/{PLACE}/global"),
        (
            "vertex/m",
            "CLOUD_ML_REGION=eu GOOGLE_CLOUD_LOCATION=us",
            None,
            f"https://aiplatform.eu.rep.googleapis.com/{PLACE}/eu",
        ),
        (
            "vertex/m",
            "",
            "https://us-east5-aiplatform.googleapis.com",
            f"https://us-east5-aiplatform.googleapis.com/{PLACE}/us-east5",
        ),
        ("vertex/m", "", f"https://g.example/{PLACE}/x/publishers/anthropic", f"https://g.example/{PLACE}/x"),
        (
            "vertex-gemini/m",
            f"GOOGLE_CLOUD_LOCATION={LOCATION}",
            None,
            f"https://{LOCATION}-aiplatform.googleapis.com/{PLACE}/{LOCATION}/endpoints/openapi",
        ),
        ("foundry/m", "ANTHROPIC_FOUNDRY_RESOURCE=r", None, "https://r.services.ai.azure.com/anthropic"),
        (
            "foundry/m",
            "",
            "https://r.services.ai.azure.com/api/projects/p",
            "https://r.services.ai.azure.com/anthropic",
        ),
        ("foundry/m", "", "https://g.example/claude/v1/messages", "https://g.example/claude"),
    ],
)
def test_an_address_holds_the_region_and_the_project(monkeypatch, model, variables, given, address):
    Path("config").write_text("[profile work]\nregion = ap-south-1\n")
    for pair in f"GOOGLE_CLOUD_PROJECT={PROJECT} {variables}".split():
        monkeypatch.setenv(*pair.split("="))
    provider = PROVIDERS[model.partition("/")[0]]
    assert base_url_of(provider, given, "--base-url", model) == address == base_url_of(provider, address, "--base-url")


@pytest.mark.parametrize(
    ("provider", "variable", "value", "words"),
    [
        ("bedrock", "AWS_REGION", "", "set AWS_REGION"),
        ("bedrock", "AWS_REGION", "example.com/", "AWS_REGION must be a name alone"),
        ("bedrock", "AWS_PROFILE", "gone", "profile .gone. could not be found"),
        ("vertex", "GOOGLE_CLOUD_PROJECT", "", "set GOOGLE_CLOUD_PROJECT"),
        ("vertex", "CLOUD_ML_REGION", "example.com/", "CLOUD_ML_REGION must be a name alone"),
        ("foundry", "ANTHROPIC_FOUNDRY_RESOURCE", "", "such as https://RESOURCE.services.ai.azure.com"),
    ],
)
def test_a_place_that_is_missing_or_malformed_is_named(monkeypatch, provider, variable, value, words):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=words):
        base_url_of(PROVIDERS[provider], None, "--base-url")


@pytest.mark.parametrize("cloud", ["bedrock"], indirect=True)
def test_extra_headers_are_signed_and_a_beta_goes_where_bedrock_reads_it(cli, cloud, plain, monkeypatch):
    monkeypatch.setenv("GUARDRAIL", "abc123")
    headers = ("--header", "X-Amzn-Bedrock-GuardrailIdentifier: $GUARDRAIL", "--header", "anthropic-beta: one,two")
    one_trial(cli, plain.task, *cloud.flags, *headers)
    assert "x-amzn-bedrock-guardrailidentifier" in cloud.headers[0]["Authorization"]
    assert cloud.requests[0]["anthropic_beta"] == ["one", "two"]


@pytest.mark.parametrize("cloud", ["bedrock"], indirect=True)
def test_a_profile_that_another_program_rewrites_is_read_again(cloud, monkeypatch):
    def sign_in(key):
        cloud.issuer.valid.clear()
        cloud.issuer.aws_secrets[key] = secret = key.lower()
        Path("credentials").write_text(
            f"[work]\naws_access_key_id={key}\naws_secret_access_key={secret}\naws_session_token={cloud.issuer.issue()}\n"
        )

    async def act(ask):
        for key in ("FIRST", "SECOND"):
            sign_in(key)
            await ask()

    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "credentials")
    monkeypatch.setenv("AWS_PROFILE", "work")
    chatting(cloud, act)
    assert cloud.tokens == cloud.issuer.issued and len(cloud.tokens) == 2


@pytest.mark.parametrize("cloud", ["vertex"], indirect=True)
def test_workers_find_the_credentials_and_the_headers(cli, cloud, monkeypatch):
    monkeypatch.setenv("TEAM", "research")
    cli("eval", "--domain", "kiosk", "-n", 2, "-k", 2, "--workers", 2, *cloud.flags, "--header", "X-Team: $TEAM")
    assert {headers["X-Team"] for headers in cloud.headers} == {"research"}


@pytest.mark.parametrize("cloud", ["vertex"], indirect=True)
def test_a_run_from_elsewhere_gets_no_token_until_its_address_is_named(cli, cloud, plain):
    cloud.answer = lambda request: error(503, "Later.")
    one_trial(cli, plain.task, *cloud.flags, "--max-retries", 0, status=3)
    Path("run").rename("received")
    tokens = len(cloud.issuer.issued)
    assert f"--base-url {cloud.spec.base_url}" in cli("eval", "--resume", "received", status=2).err
    assert len(cloud.issuer.issued) == tokens
