"""What is left of a run that bad input stops before any trial has finished."""

from pathlib import Path

from tests.support.attempts import ended, kiosk_solutions, kiosk_task
from tests.support.endpoint import Http, error, replaying

NO_CREDIT = Http(429, {"error": {"message": "You exceeded your current quota.", "code": "insufficient_quota"}})


def one_task(endpoint):
    endpoint.answer = replaying(kiosk_solutions())
    return ("eval", kiosk_task().id, "--domain", "kiosk", "-k", 1, "-o", "run", *endpoint.flags)


def test_a_run_that_has_spent_anything_is_kept_and_goes_on(cli, endpoint):
    command, solving = one_task(endpoint), endpoint.answer
    endpoint.answer = lambda request: solving(request) if len(endpoint.requests) <= 2 else NO_CREDIT
    assert "eval --resume run" in cli(*command, "--price", "10,50", status=2).err
    endpoint.answer = solving
    summary = cli("eval", "--resume", "run", "--json").json
    [row] = cli("export", "run").lines
    assert ended(row) == ("pass", "done")
    assert summary["usage"]["agent"]["requests"] == row["usage"]["agent"]["requests"] + 2


def test_a_run_that_has_spent_nothing_leaves_its_folder_free(cli, endpoint):
    command = one_task(endpoint)
    endpoint.answer = lambda request: NO_CREDIT
    assert "--resume" not in cli(*command, status=2).err and not Path("run").exists()


def test_a_resume_that_fails_at_its_start_leaves_the_plan_as_it_was(cli, endpoint, side, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "a-key-for-the-gateway")
    command, solving = one_task(endpoint), endpoint.answer
    refusal = error(401, "Who are you?")
    endpoint.answer = lambda request: solving(request) if "X-Key" in endpoint.headers[-1] else refusal
    side.answer = lambda request: refusal
    cli(*command, "--header", "X-Key: $GATEWAY_KEY")
    for wrong in (("--header", "X-Other: $GATEWAY_KEY"), ("--base-url", side.url)):
        cli("eval", "--resume", "run", "-k", 5, *wrong, status=2)
    assert cli("eval", "--resume", "run", "-k", 2, "--json").json["passed"] == 2
