"""A provider's failure inside somebody's own agent is an error, and is tried again."""

import json
import subprocess
import sys
import traceback

import anthropic
import httpx2
import openai
import pytest

import thinkingbox
from tests.support.attempts import Plain, ended, kiosk_task
from tests.support.command import free_port
from tests.support.endpoint import Http, error

pytestmark = pytest.mark.heavy

HELLO = {"model": "m", "messages": [{"role": "user", "content": "Hello."}]}


def ask_openai(url, stream=False):
    with openai.OpenAI(base_url=url, api_key="none", max_retries=0) as client:
        list(client.chat.completions.create(stream=stream, **HELLO))


def ask_anthropic(url, stream=False):
    with anthropic.Anthropic(base_url=url.removesuffix("/v1"), api_key="none", max_retries=0) as client:
        list(client.messages.create(max_tokens=9, stream=stream, **HELLO))


def ask_by_hand(url):
    httpx2.post(f"{url}/chat/completions", json=HELLO).raise_for_status()


def ask_through_a_framework(url):
    try:
        ask_openai(url)
    except openai.OpenAIError as cause:
        raise RuntimeError("The step failed.") from ExceptionGroup("tasks", [cause])


def trial_of(cli, agent):
    thinkingbox.evaluate(agent, tasks=kiosk_task().id, domains="kiosk", trials=1, output="run")
    return cli("export", "run").lines[0]


@pytest.mark.parametrize(
    ("ask", "status", "ending"),
    [
        (ask_openai, 503, ("error", "provider_error")),
        (ask_openai, 429, ("error", "provider_error")),
        (ask_openai, 401, ("error", "provider_error")),
        (ask_anthropic, 529, ("error", "provider_error")),
        (ask_through_a_framework, 500, ("error", "provider_error")),
        (ask_by_hand, 503, ("error", "provider_error")),
        (ask_openai, 400, ("fail", "agent_crash")),
        (ask_by_hand, 500, ("fail", "agent_crash")),
    ],
)
def test_an_exception_is_an_outage_only_if_the_provider_is_at_fault(cli, endpoint, ask, status, ending):
    endpoint.answer = lambda request: error(status, "Not now.")
    row = trial_of(cli, lambda session: ask(endpoint.url))
    assert (ended(row), row["attempt"]) == (ending, 3 if ending[0] == "error" else 1)


@pytest.mark.parametrize("sdk", ["openai", "anthropic"])
@pytest.mark.parametrize(("kind", "outcome"), [("overloaded_error", "error"), ("invalid_request_error", "fail")])
def test_an_error_within_a_stream_is_told_by_its_type(cli, endpoint, sdk, kind, outcome):
    event = json.dumps({"type": "error", "error": {"type": kind, "message": "No."}})
    endpoint.answer = lambda request: Http(200, f"event: error\ndata: {event}\n\n")
    ask = ask_openai if sdk == "openai" else ask_anthropic
    assert trial_of(cli, lambda session: ask(endpoint.url, stream=True))["outcome"] == outcome


def test_a_provider_that_does_not_answer_is_an_outage(cli):
    url = f"http://127.0.0.1:{free_port()}/v1"
    assert ended(trial_of(cli, lambda session: ask_openai(url))) == ("error", "provider_error")


@pytest.mark.parametrize(("told", "outcome"), [(True, "pass"), (False, "error")])
def test_an_outage_after_the_hang_up_counts_only_if_the_outcome_is_untold(cli, told, outcome):
    def agent(session):
        for step in Plain().steps[: None if told else -1]:
            session.say(step.say) if step.say else session.call(step.tool, step.arguments)
        while not session.ended:
            session.call("end_conversation")
        raise thinkingbox.Outage("down")

    assert trial_of(cli, agent)["outcome"] == outcome


def test_a_real_traceback_names_the_outage(endpoint):
    from thinkingbox.agents.provider_outages import outage_in_traceback

    endpoint.answer = lambda request: error(503, "Overloaded.")
    program = (
        f"import openai; openai.OpenAI(base_url={endpoint.url!r}, api_key='none', max_retries=0)"
        f".chat.completions.create(**{HELLO!r})"
    )
    stderr = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False).stderr
    assert "503" in outage_in_traceback(stderr)
    assert outage_in_traceback(f"{stderr}\nRetried, and went on.\nKeyError: 'order'\n") is None
    assert outage_in_traceback(stderr.replace("503", "400")) is None


@pytest.mark.parametrize("ask", [ask_anthropic, ask_by_hand])
def test_a_traceback_whose_message_takes_several_lines_names_the_outage(endpoint, ask):
    from thinkingbox.agents.provider_outages import outage_in_traceback

    endpoint.answer = lambda request: Http(503, "<html>\n<body>Try again later.</body>\n</html>\n")
    with pytest.raises((anthropic.APIError, httpx2.HTTPError)) as raised:
        ask(endpoint.url)
    stderr = "".join(traceback.format_exception(raised.value))
    assert len(str(raised.value).splitlines()) > 1 and outage_in_traceback(stderr)
