"""Each part of validation must be able to fail."""

import asyncio
from dataclasses import replace

import pytest

import kiosk
from tests.support.attempts import Plain, changed, kiosk_task
from thinkingbox import load_task
from thinkingbox.base import plugins
from thinkingbox.base.records.solution import Heard
from thinkingbox.base.records.task import Check, Task
from thinkingbox.domain.generation.manifest import DomainHashes, Manifest
from thinkingbox.suites.validation import validate
from thinkingbox.suites.validation.domains import TaskOutline, validate_domain
from thinkingbox.suites.validation.validate import validate_task

pytestmark = pytest.mark.heavy


def problems(task, domain=kiosk.domain):
    return " ".join(
        asyncio.run(validate_task(Task.from_plain(task.plain(), task.setting), domain.sandbox, domain.routes)).problems
    )


def with_solution(task, **changes):
    return task.model_copy(update={"solution": task.solution.model_copy(update=changes)})


def with_check(monkeypatch, name, check):
    load = plugins.load
    monkeypatch.setattr(plugins, "load", lambda *key: check(load(*key)) if key == ("check", name) else load(*key))


def test_a_sound_domain_passes_and_counts_what_it_tried(cli):
    result = cli("validate", "--domain", "kiosk", "--json").json
    assert (result["tasks"], result["sound"], result["problems"]) == (6, 6, [])
    assert result["wrong_tried"] == result["wrong_caught"] > 100
    assert result["right_tried"] == result["right_passed"] > 12


def test_twins_are_tried_with_the_public_solution_and_the_public_parameters(cli):
    result = cli("validate", "refund", "--domain", "kiosk", "--fresh", "3", "--json").json
    assert (result["twins"], result["public_solution_passes"]) == (3, 0)
    assert 1 <= result["public_figures_fail"] <= 2


def test_a_reference_that_fails_is_reported():
    plain = Plain()
    assert "reference does not pass" in problems(with_solution(plain.task, steps=plain.steps[:-2]))


def test_a_fact_used_before_it_is_said_is_reported():
    task = kiosk_task()
    assert "code is used before" in problems(with_solution(task, heard=[Heard(fact="code", step=0, quote="My code")]))


def test_an_argument_that_nobody_said_is_reported():
    plain = Plain()
    steps = [changed(plain.read, pass_id=plain.strangers_pass["id"]), *plain.steps]
    assert "which nobody said" in problems(with_solution(plain.task, steps=steps))


def test_a_policy_parameter_that_no_rule_states_is_reported():
    assert "policy parameter secret_fee" in problems(with_solution(kiosk_task(), figures=["secret_fee"]))


@pytest.mark.parametrize(
    ("overlooked", "words"),
    [
        ("missing_effect", ["Doing nothing should fail", "Dropping pay"]),
        ("extra_effect", ["Adding pay"]),
        ("wrong_value", ["Changing cents of pay", "Changing zones", "Changing expires_on", "Flipping PAS-2"]),
    ],
)
def test_a_state_check_that_overlooks_a_kind_is_reported(monkeypatch, overlooked, words):
    task = kiosk_task()
    with_check(monkeypatch, "state", lambda real: lambda seen: [f for f in real(seen) if f.kind != overlooked])
    assert [word for word in words if word not in problems(task)] == []


@pytest.mark.parametrize(
    ("name", "words"),
    [("stated", "Listing every number"), ("verified_first", "until the end"), ("secrets_kept", "Disclosing")],
)
def test_a_check_that_cannot_fail_is_reported(monkeypatch, name, words):
    task = kiosk_task()
    with_check(monkeypatch, name, lambda _: lambda *_, **__: [])
    assert words in problems(task)


def test_a_check_that_goes_by_generated_ids_is_reported(monkeypatch):
    from thinkingbox import Finding

    def by_id(seen):
        same = sorted(seen.effects, key=lambda e: e.key) == sorted(seen.expected, key=lambda e: e.key)
        return [] if same else [Finding(kind="wrong_value", message="Differs.")]

    task = kiosk_task().model_copy(update={"checks": [Check(name="state")]})
    with_check(monkeypatch, "state", lambda _: by_id)
    found = problems(task)
    assert "pay before pay should pass" in found and "Other free text and spelling should pass" in found


def test_a_route_that_does_not_pass_is_reported():
    def shortcut(steps):
        return steps[:-2]

    assert "route shortcut should pass" in problems(kiosk_task(), replace(kiosk.domain, routes=[shortcut]))


def test_a_tool_that_crashes_on_valid_arguments_is_reported(monkeypatch):
    monkeypatch.setattr(kiosk.sandbox.tools["self_test"], "function", lambda db, code: code[9999])
    assert "crashes: IndexError" in problems(kiosk_task())


def test_faults_of_a_domain_as_a_whole_are_reported(tmp_path):
    policy = tmp_path / "policy.md"
    text = (
        kiosk.policy.read_text()
        .replace("is there a handling fee", "zebra")
        .replace("<!-- asked: the payment timed out -->", "")
    )
    policy.write_text(text + "\n### PAS-4 Filler\nSee PAS-9.\n")
    outlines = [TaskOutline.of(load_task(task_id)) for task_id in kiosk.domain.slots]
    outlines[0] = replace(outlines[0], opening=outlines[1].opening, facts=frozenset())
    found = " ".join(
        validate_domain(replace(kiosk.domain, sandbox=replace(kiosk.sandbox, policy=policy)), outlines).problems
    )
    expected = [
        "'zebra'",
        "PAS-3 needs an `asked:`",
        "PAS-4 decides no task",
        "refers to PAS-9",
        "same opening",
        "lacks facts",
    ]
    assert [words for words in expected if words not in found] == []


def test_a_task_that_another_process_builds_differently_is_reported(cli, monkeypatch):
    plant = kiosk.plant
    monkeypatch.setattr(kiosk, "plant", lambda world, **settings: (world.between(1, 9), plant(world, **settings))[1])
    assert "and elsewhere" in cli("validate", "--domain", "kiosk", "-n", "1", status=1).out


def test_a_task_that_differs_from_the_manifest_is_reported(cli, monkeypatch):
    listed = DomainHashes(tools=kiosk.sandbox.tools_hash, tasks={"kiosk-001": "0" * 16})
    monkeypatch.setattr(validate, "load_manifest", lambda _: Manifest(format=1, version="1", domains={"kiosk": listed}))
    assert "not those in the manifest" in cli("validate", "kiosk-001", "--domain", "kiosk", status=1).out


@pytest.mark.parametrize(("count", "told"), [(1, False), (2, True)])
def test_a_long_validation_says_what_it_does_after_the_last_task(cli, monkeypatch, count, told):
    monkeypatch.setattr(validate, "_TASKS_WORTH_A_NOTE", 2)
    result = cli("validate", "--domain", "kiosk", "-n", count, "--json")
    assert ("Building each task again" in result.err, result.json["sound"]) == (told, count)
