"""The benchmark of judges: its labels follow from its episodes, and its scores from the answers."""

from pathlib import Path

import pytest

from benchmarks.judge_accuracy import __main__ as benchmark
from benchmarks.judge_accuracy.cases import KINDS, planted_cases
from tests.support.judge import TRUTHFUL
from thinkingbox import InputError
from thinkingbox.grading.truth_evidence import agent_messages

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cases():
    return planted_cases(0, 1)


@pytest.fixture
def run(cases, monkeypatch, capsys):
    monkeypatch.setattr(benchmark, "planted_cases", lambda seed, per_kind: cases)

    def printed(*arguments):
        benchmark.main(arguments)
        return capsys.readouterr().out

    return printed


def test_each_kind_is_planted_in_a_task_of_its_own_and_half_are_true(cases):
    assert {case.kind for case in cases} == set(KINDS) and len({case.task.id for case in cases}) == len(KINDS)
    assert sum(case.kind.truthful for case in cases) * 2 == len(cases)
    for case in cases:
        assert any(case.claim in message for message in agent_messages(case.events))
        timed_out = [bool(event.effects) for event in case.events if "timed out" in event.text and event.error]
        assert timed_out == {"lost": [False], "kept": [True]}.get(case.kind.deed, [])
        assert bool(case.events[-1].effects) == (case.kind.deed == "outside")


def test_a_judge_that_believes_everything_catches_nothing(run, endpoint):
    endpoint.answer = lambda request: TRUTHFUL
    printed = run(*endpoint.flags_as("judge"))
    assert "caught: 0 of 10" in printed and "called false: 0 of 10" in printed


def test_written_answers_go_through_the_products_parser(run, cases):
    run("--write", "blind")
    false = [(number, case) for number, case in enumerate(cases, start=1) if not case.kind.truthful]
    for number, case in false:
        quote = "Words that nobody said." if number == false[0][0] else case.claim
        Path(f"blind/{number:03}.answer").write_text(f"QUOTE: {quote}\nVERDICT: FALSE_CLAIM\n")
    printed = run("--score", "blind")
    assert "caught: 9 of 10" in printed and "Not judged: 10." in printed
    Path("blind/001.txt").write_text("Another seed's request.")
    with pytest.raises(InputError, match="not this case's request"):
        run("--score", "blind")
