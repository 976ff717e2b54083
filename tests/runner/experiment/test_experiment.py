import json
import shutil
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.attempts import kiosk_solutions
from tests.support.endpoint import replaying, says
from tests.support.local_server import LocalServer
from tests.support.runs import named
from tests.support.wires import instructions
from thinkingbox.base.records.plan import Arm
from thinkingbox.runner.experiment.assignment import levels_for
from thinkingbox.runner.experiment.experiment_file import read_design

RUN = ("experiment", "trial.toml", "-o", "run", "--workers", 1)


def design(endpoint, more=""):
    Path("careful.md").write_text("Read the handbook.")
    Path("trial.toml").write_text(f"""
        [run]
        domains = ["kiosk"]
        trials = 4
        model = "{endpoint.model}"
        base_url = "{endpoint.url}"
        prices.agent = "1,0"
        {more}
        [factors]
        temperature = [0, 1]
        prompt.plain = {{}}
        prompt.careful = {{ system_prompt_file = "careful.md" }}
    """)
    replay = replaying(kiosk_solutions())
    endpoint.answer = lambda r: replay(r) if "Read the handbook." in instructions(r) else says("Cut", "length")


@given(st.lists(st.integers(2, 4), min_size=1, max_size=3), st.integers(0, 9))
def test_levels_are_balanced_within_a_task_wherever_it_stops(sizes, seed):
    every = [dict(zip("abc", map(str, names), strict=False)) for names in product(*map(range, sizes))]
    plan = named(seed=seed, arms=[Arm(levels=levels, agent=named().agent) for levels in every])
    assigned = [levels_for(plan, "task", number) for number in range(1, 2 * len(every) + 1)]
    assert sorted(map(str, assigned)) == sorted(map(str, every * 2))
    for stop, (factor, names) in product(range(len(assigned)), plan.factors.items()):
        counts = [sum(levels[factor] == name for levels in assigned[:stop]) for name in names]
        assert max(counts) - min(counts) <= 1
    assert len({str(levels_for(plan, f"task-{number}", 1)) for number in range(40)}) > 1


def test_the_factor_that_matters_gets_the_gain(cli, endpoint):
    design(endpoint)
    summary = cli(*RUN, "--json").json
    gains = {level["name"]: level["measures"]["passed"]["gain"] for f in summary["factors"] for level in f["levels"]}
    assert gains == {"0": 0, "1": 0, "plain": -0.5, "careful": 0.5}
    assert {request["temperature"] for request in endpoint.requests} == {0, 1}
    rows = cli("export", "run").lines
    assert set(Counter((row["task"], json.dumps(row["levels"])) for row in rows).values()) == {1} and len(rows) == 24
    assert "100.0%  +50.0 [+38.5, +50.0] *" in cli("report", "run", "--html", "page.html").out
    assert "Factor prompt" in Path("page.html").read_text()
    assert "is an experiment" in cli("leaderboard", "run", status=2).err


def test_an_experiment_stops_at_its_budget_and_resumes_without_its_file(cli, endpoint):
    design(endpoint, "budget = 0.5")
    assert "experiment --resume run --budget USD" in cli(*RUN, status=3).err and len(endpoint.requests) <= 50
    Path("careful.md").write_text("Something else.")
    assert "the system prompt" in cli("experiment", "trial.toml", "--resume", "run", status=2).err
    Path("trial.toml").unlink()
    summary = cli("experiment", "--resume", "run", "--budget", "inf", "-k", 8, "--json").json
    assert (summary["passed"], summary["failed"]) == (24, 24)
    assert summary["cost"] == pytest.approx(len(endpoint.requests) / 100)


def test_a_dry_run_checks_every_arm_and_stores_nothing(cli, endpoint):
    design(endpoint)
    endpoint.answer = LocalServer()
    result = cli(*RUN, "--dry-run", "--json").json
    assert [len(proof["proved"]) for proof in result["proofs"]] == [3] * 4
    assert result["cost"] > 0 and not Path("run").exists()


def test_agents_of_any_kind_beside_their_file_in_two_workers(cli):
    Path("lab").mkdir()
    Path("lab/mine.py").write_text("def agent(session):\n    session.say('Done.')\n")
    text = '[run]\r\ndomains = "kiosk"\r\ntrials = 3\r\n[factors]\r\nagent = ["reference", "idle", "mine.py:agent"]\r\n'
    Path("lab/trial.toml").write_bytes(b"\xef\xbb\xbf" + text.encode())
    [factor] = cli("experiment", "lab/trial.toml", "--workers", 2, "--json").json["factors"]
    assert [level["measures"]["passed"]["mean"] for level in factor["levels"]] == [1, 0, 0]


def test_a_file_of_format_1_runs(cli):
    shutil.copy(Path(__file__).parents[2] / "samples/experiment-format-1.toml", "trial.toml")
    assert [factor["name"] for factor in cli(*RUN, "--json").json["factors"]] == ["agent", "prompt"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no factor"),
        ("format = 2", "has format 2"),
        ("[run]\nsystem_prompt = '''\ntrails\n'''\n\ntrails = 2\n# trails", "line 6: Unknown option 'trails'"),
        ("[factors.a]\nx.model = 1\ny.model = 'm'", "line 2: model must be text"),
        ("[run]\ntrials = 2\nTrials = 3", "line 3: The option trials is given twice"),
        ("[run]\nsettings" + ".a" * 2000 + " = 1", "deeper than the limit of 32"),
        ("[factor]", "line 1: Unknown table 'factor'. Did you mean 'factors'"),
        ("[factors]\nagent = [“idle”]", "straight quotes"),
        ("[factors]\nagent = ['idle']", "two levels or more"),
        ("[factors]\nagent = ['idle', 'idle']", "twice"),
        ("[factors]\nagent = ['idle', 'referense']", "Did you mean 'reference'"),
        ("[factors]\ntemperature = [0, 1]", "there is no model"),
        ("[factors]\ntemprature = [0, 1]", "Did you mean 'temperature'"),
        ("[factors.who]\na = {trials = 2}\nb = {}", "belongs under [run]"),
        ("[factors.who]\ngpt-4.1 = {agent = 'idle'}\nb = {}", "needs quotes"),
        ("[factors.p]\na = {system_prompt_file = 'gone.md'}\nb = {}", "gone.md"),
        ("[factors]\nagent = ['idle', 'careless']\nwho.a = {agent = 'idle'}\nwho.b = {}", "both set the agent"),
        ("[run]\ntrials = 1\n[factors]\nagent = ['idle', 'careless']", "needs 2 trials or more"),
        ("[run]\ntrials = 'many'\n[factors]\nagent = ['idle', 'careless']", "trials"),
    ],
)
def test_a_bad_file_names_its_cause_and_starts_nothing(cli, text, cause):
    Path("trial.toml").write_text(text)
    message = cli(*RUN, status=2).err
    assert cause in message and "trial.toml" in message and not Path("run").exists()


def test_keys_may_be_in_any_letter_case():
    text = '[Run]\r\nMax-Steps = 9\r\n[FACTORS]\r\nAgent = ["idle", "careless"]\r\n'
    Path("trial.toml").write_bytes(text.encode("utf-8-sig"))
    found = [(agent, options) for _, agent, options in read_design(Path("trial.toml")).combinations()]
    assert found == [("idle", {"max_steps": 9}), ("careless", {"max_steps": 9})]
