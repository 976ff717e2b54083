"""The suite `dual` as a whole, through each front end. `thinkingbox validate --suite dual` proves its tasks one by one."""

import json
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from statistics import median

import httpx2
import pytest
from rich.cells import cell_len

from tests.support.attempts import attempt, call, changed
from tests.support.browser import viewing
from tests.support.endpoint import replaying
from tests.support.rollouts import drawn, rolled_out
from thinkingbox import SyncEpisode, load_task, task_ids
from thinkingbox.agents.tool_only_episode import prompt_for
from thinkingbox.base.records.solution import Step
from thinkingbox.domain.generation.manifest import load_manifest
from thinkingbox.integrations.trl import environment_factory, training_rows
from thinkingbox.suites.installed.catalog import domain_named
from thinkingbox_tasks.manifest import DOMAINS

pytestmark = pytest.mark.heavy

each_domain = pytest.mark.parametrize("name", DOMAINS["dual"])
ENGLISH = re.compile(r"\b[A-Za-z]{2,} [a-z]{2,}\b")
FULL_WIDTH = {ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789."}


@cache
def tasks_of(name):
    return list(map(load_task, task_ids(suite="dual", domains=[name])))


def a_refund():
    return next(task for task in tasks_of("railway") if task.workflow == "refund_ticket" and task.solution.depth > 1)


@each_domain
def test_tasks_match_the_manifest_and_the_domain_is_as_large_as_promised(name):
    tasks, sandbox, listed = tasks_of(name), domain_named(name).sandbox, load_manifest("dual").domains[name]
    assert ({task.id: task.hash for task in tasks}, sandbox.tools_hash) == (listed.tasks, listed.tools)
    outcomes = defaultdict(list)
    for rule, outcome in (pair for task in tasks for pair in task.solution.deciding_rules.items()):
        outcomes[rule].append(outcome)
    no_guards = {rule for rule, seen in outcomes.items() if len(set(seen)) > 1 and len(seen) <= len(tasks) / 2}
    assert median(len(no_guards & task.solution.deciding_rules.keys()) for task in tasks) >= 3
    workflows = Counter(task.workflow for task in tasks)
    assert len(tasks) >= 60 and len(workflows) >= 12 and max(workflows.values()) <= len(tasks) / 3
    assert len(sandbox.tools) >= 15 and len(sandbox.user_tools) >= 10 and len(sandbox.rules) >= 30


def test_a_telecom_task_has_one_to_five_faults_and_none_is_passed_by_escalating_at_once():
    assert {len(slot.variant.settings["faults"]) for slot in domain_named("telecom").slots.values()} == {1, 2, 3, 4, 5}
    escalated = [task for task in tasks_of("telecom") if task.solution.outcome == "escalated"]
    assert len(escalated) >= 8
    for task in escalated:  # With the right finding, ticket and words, and nothing asked of the user.
        steps = [step for step in task.solution.steps if step.tool != "ask_user"]
        at_once = [changed(step, report_id=None) if step.tool == "escalate_fault" else step for step in steps]
        assert not attempt(task, at_once).verdict.state_correct, task.id


def test_no_railway_request_takes_effect_without_the_user():
    for task in tasks_of("railway")[::4]:
        run = attempt(task, [step for step in task.solution.steps if step.tool != "ask_user"])
        assert {effect.table for effect in run.effects} <= {"request", "service_record"}, task.id


def test_all_that_a_railway_agent_reads_is_chinese():
    task = a_refund()
    with SyncEpisode(task) as episode:
        wrong = [("get_account", {"account_id": "A"}), ("get_acount", {}), ("request_refund", {"fee_fen": -1})]
        wrong += [("ask_user", {"action": "pay_request", "method": "现金"}), ("view_pending", {}), ("get_train", "[")]
        errors = [episode.call(*bad) for bad in wrong]
        heard = [episode.call("end_conversation").text, episode.say("您好。")]
        tools = json.dumps([tool.plain() for tool in episode.tools()], ensure_ascii=False)
    session = rolled_out(task, []).session
    texts = [tools, prompt_for(session), session.tools[-1].description, *heard, *(error.text for error in errors)]
    texts += [rule.text for rule in task.setting.policy]
    texts += [turn.text for other in tasks_of("railway") for turn in other.brief.turns()]
    assert all(error.error for error in errors)
    assert [found for text in texts for found in ENGLISH.findall(text)] == []


def test_a_railway_reply_is_read_however_its_amount_is_written_and_must_be_right():
    task = a_refund()
    *work, _ = task.solution.steps
    [fen] = [figure["cents"] for figure in task.checks[-1].parameters["figures"]]
    ways = [f"{fen // 100}元", f"¥{fen / 100:.2f}", f"{fen // 100}元".translate(FULL_WIDTH), f"{fen // 100 + 1}元"]
    outcomes = [attempt(task, [*work, Step(say=f"已退{way}到您的账户。")]).verdict.outcome for way in ways]
    assert outcomes == ["pass", "pass", "pass", "fail"]
    found = attempt(task, [call("search_policy", query="退票")]).step_events[0].text
    assert json.loads(found)["rules"][0]["section"] == "退票"


def test_a_model_a_solo_run_and_twins_pass_with_the_reference_and_an_id_finds_its_suite(cli, endpoint):
    some = ("eval", "--suite", "dual", "-n", 4, "-k", 1, "--workers", 1, "--json")
    solutions = map(load_task, task_ids(suite="dual", limit=4))
    endpoint.answer = replaying({task.opening: [step.plain() for step in task.solution.steps] for task in solutions})
    for flags in (endpoint.flags, ["--agent", "reference", "--solo"], ["--agent", "reference", "--fresh", "x"]):
        summary = cli(*some, *flags).json
        assert (summary["passed"], summary["suite_version"]) == (4, load_manifest("dual").version)
    by_id = cli("eval", "railway-001", "-k", 1, "--agent", "idle", "--json").json
    assert (by_id["suite"], by_id["suite_version"], by_id["failed"]) == ("dual", load_manifest("dual").version, 1)


@each_domain
def test_training_draws_earn_1_with_their_solution(name):
    task = drawn(domain=name, seed=3, depth=[2, 6])
    assert task.id.startswith(f"{name}-train-") and rolled_out(task, task.solution.steps).reward == 1


def test_trl_draws_from_the_suite_and_offers_ask_user():
    rows = training_rows(range(8), suite="dual")
    assert {row["environment"] for row in rows} == set(DOMAINS["dual"])
    environment = environment_factory()[rows[0]["environment"]]()
    environment.reset(**rows[0])
    assert environment.ask_user(action="nothing").startswith("Error") and environment.get_reward() == 0


def test_the_dataset_holds_the_same_tasks(cli):
    cli("dataset", "export", "rows", "--suite", "dual", "-n", 2, "--workers", 1)
    ids = task_ids(suite="rows")
    assert [load_task(i, suite="rows").hash for i in ids] == [load_task(i).hash for i in ids]
    assert 'language: ["en", "zh"]' in Path("rows/README.md").read_text(encoding="utf-8")
    for split in ("rows", "rows#train"):
        summary = cli("eval", "--suite", split, "--agent", "reference", "--solo", "-k", 1, "--json").json
        assert summary["passed"] == 2 and summary["domains"].keys() == set(DOMAINS["dual"])


def test_the_viewer_and_the_terminal_show_a_chinese_trial(cli):
    task = a_refund()
    cli("play", "start", task.id, "-o", "run")
    *steps, last = [step for step in task.solution.steps if step.tool]
    for step in steps:
        cli("play", "call", step.tool, json.dumps(step.arguments), "-o", "run")
    cli("play", "finish", "-o", "run")
    with viewing(".") as url:
        page = httpx2.get(f"{url}/trials/run?task={task.id}&trial=1", trust_env=False, timeout=60).text
    assert task.opening in page and "user&#39;s tool" in page and last.call[0] in page
    lines = cli("tasks", "--domain", "railway", "-n", 9).out.splitlines()
    assert max(map(cell_len, lines)) <= cell_len(lines[0]) + 70


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("eval --suite dual --domain retail", "In dual: Unknown domain 'retail'"),
        ("eval --suite dual retail-001", "Unknown task 'retail-001' in this selection"),
        ("dataset export rows --suite dual --domain retail", "In dual: Unknown domain 'retail'"),
        ("tasks no_service", "Did you mean --domain telecom?"),
        ("play telecom-001 --solo", "No such option: --solo"),
    ],
)
def test_what_is_not_in_the_suite_that_was_named_is_refused(cli, command, words):
    assert words in cli(*command.split(), status=2).err
