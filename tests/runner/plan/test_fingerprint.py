from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.support.attempts import kiosk_task
from thinkingbox.base.records.plan import AgentSpec, Limits, Plan
from thinkingbox.base.records.plan_differences import marked_fields, score_differences
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.plan.build_plan import default_plan
from thinkingbox.runner.plan.fingerprint import fingerprint
from thinkingbox.suites.loading import suite_of

MODEL = {"name": "vllm/model", "settings": {"temperature": 0.3, "stream": True}}
IMAGE = {"kind": "image", "name": "shop:1", "version": "sha256:1", "model": MODEL, "say_stdout": True}
ARMS = [{"levels": {"prompt": text}, "agent": MODEL | {"kind": "model"}, "system_prompt": text} for text in "ab"]
OTHER_VALUES = {
    "name": "other",
    "settings": {"temperature": 1},
    "version": "sha256:2",
    "model": {"name": "vllm/other"},
    "say_stdout": False,
    "max_steps": 9,
    "timeout": 9,
    "max_trial_cost": 9,
    "extra_steps": 9,
    "extra_seconds": 9,
}


def plan_with(**fields):
    return Plan.model_validate(default_plan().plain() | {"version": "1.0.0"} | fields)


def fingerprint_of(plan):
    with RunStore.create(Path(mkdtemp(dir=".")), plan) as store:
        store.add_task(kiosk_task())
        return fingerprint(store, suite_of(store.plan))


@pytest.mark.parametrize(
    ("fields", "digests"),
    [
        ({}, "34be2ea8c3f946e8 aba7cb992fadd933 74c6b3531bee11e8 133993fbe55e8301"),
        (
            {"agent": MODEL | {"kind": "model"}, "system_prompt": "Be brief.", "limits": {"max_steps": 9}},
            "db6c72aa72d60266 aba7cb992fadd933 00d13385ae944f47 e148739d31ac26b6",
        ),
        (
            {"agent": IMAGE, "user": MODEL, "persona": "mixed"},
            "436b6cc85febfeb9 527ea02f04507abb 74c6b3531bee11e8 133993fbe55e8301",
        ),
        (
            {"agent": {"kind": "experiment", "name": "prompts"}, "arms": ARMS},
            "061d8be8467b1d1f aba7cb992fadd933 bd170432c259ada3 133993fbe55e8301",
        ),
    ],
)
def test_fingerprints_are_those_that_stored_runs_have(fields, digests):
    found = fingerprint_of(plan_with(**fields))
    assert " ".join(found[part] for part in ("agent", "user", "prompts", "limits")) == digests


@pytest.mark.parametrize(
    ("holder", "field"),
    [("agent", field) for field in marked_fields(AgentSpec) if field != "kind"]
    + [("limits", field) for field in marked_fields(Limits)]
    + [("user", "name"), ("user", "settings")],
)
def test_a_marked_field_of_the_agent_user_or_limits_changes_its_digest(holder, field):
    fields = {"agent": IMAGE, "user": MODEL, "persona": "novice", "limits": {}}
    before = plan_with(**fields)
    after = plan_with(**fields | {holder: fields[holder] | {field: OTHER_VALUES[field]}})
    assert [(found.field, found.part) for found in score_differences(before, after)] == [(field, holder)]
    assert fingerprint_of(before)[holder] != fingerprint_of(after)[holder]


def test_every_marked_field_of_a_plan_reaches_the_fingerprint():
    changes = {"seed": 1, "hints": True, "system_prompt": "Be brief.", "persona": "cautious"}
    tested_above = {"agent", "user", "limits"}
    through_task_hashes = {"suite", "tasks", "fresh"}
    only_in_some_suites = {"solo", "judge"}
    assert marked_fields(Plan).keys() == {*changes, *tested_above, *through_task_hashes, *only_in_some_suites}
    fields = {"user": MODEL, "persona": "novice"}
    for field, value in changes.items():
        assert fingerprint_of(plan_with(**fields | {field: value})) != fingerprint_of(plan_with(**fields)), field


def test_unmarked_fields_change_neither_the_fingerprint_nor_the_differences():
    agent = MODEL | {"kind": "model"}
    moved = agent | {"base_url": "http://localhost:1/v1", "settings": {"temperature": 0.3}, "as_served": True}
    before = plan_with(agent=agent)
    after = plan_with(agent=moved, trials=3, budget=1, concurrency=2, isolation="process", max_retries=0)
    assert fingerprint_of(before) == fingerprint_of(after)
    assert not score_differences(before, after)
