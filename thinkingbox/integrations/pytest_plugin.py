"""Implements the fixture `assert_reliable`, which `thinkingbox_checks.pytest_plugin` registers with pytest."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from thinkingbox.reports.analysis.summary import Summary
    from thinkingbox.runner.options import AgentOption

_TRIALS = 5
_MAX_SHOWN = 5


def reliability_check(tmp_path: Path) -> Callable[..., "Summary"]:
    """Return the fixture's value: a function that runs tasks under `tmp_path`, and fails the test if too few pass."""
    folders = (tmp_path / f"thinkingbox-{number}" for number in count(1))

    def check(
        agent: "AgentOption", /, *tasks: str, trials: int = _TRIALS, at_least: int | None = None, **options: Any
    ) -> "Summary":
        __tracebackhide__ = True
        from thinkingbox.base.errors import InputError
        from thinkingbox.base.terminal.output import escape_controls
        from thinkingbox.runner.evaluate import evaluate
        from thinkingbox.runner.options import AGENT_OPTIONS

        needed = trials if at_least is None else at_least
        if not 1 <= needed <= trials:
            raise ValueError(f"at_least must be from 1 to trials, which is {trials}, and is {needed}.")
        if agent is None and not options.keys() & AGENT_OPTIONS:
            raise ValueError("Name an agent, or give model=, agent_command= or agent_image=.")
        if options.get("precision") is not None or options.get("against") is not None:
            raise ValueError("assert_reliable needs every trial, so it takes neither precision= nor against=.")
        try:
            summary = evaluate(agent, **{"tasks": tasks, "trials": trials, "output": next(folders), **options})
        except InputError as error:
            raise pytest.fail.Exception(
                escape_controls(f"In the suite {options.get('suite', 'core')}: {error}"), pytrace=False
            ) from None
        if problems := list(_problems(Path(summary.run), needed)):
            lines = [*problems, "", f"To see them all: thinkingbox view {summary.run}"]
            pytest.fail(escape_controls("\n".join(lines)), pytrace=False)
        return summary

    return check


def _problems(run: Path, needed: int) -> Iterator[str]:
    """Yield the lines of the failure message for each task that passed fewer than `needed` trials."""
    from thinkingbox.base.store.run_store import RunStore
    from thinkingbox.reports.analysis.results import RunResults
    from thinkingbox.reports.text.verdicts import verdict_lines

    with RunStore.open(run) as store:
        results = RunResults(store)
        if results.has_unbuilt_tasks:
            yield "The run stopped before all of its tasks were built, so some have no trial."
        for entry in store.entries():
            trials = list(store.trials(entry.id, events=True))
            task = store.task(entry.id)
            outcomes = Counter(trial.outcome for trial in trials)
            doubtful = sum(result.doubtful for result in results.trials[entry.id])
            if outcomes["pass"] - doubtful >= needed:
                continue
            yield f"{task.id} passed {outcomes['pass']} of {store.plan.trials} trials, and needs {needed}."
            if doubtful:
                yield f"{doubtful} passed only after an error that the agent may have caused, and so do not count."
            if outcomes["error"]:
                yield f"{outcomes['error']} ended in an error, which is not the agent's fault."
            alike: dict[str, list[int]] = {}
            for trial in trials:
                if trial.outcome == "pass":
                    continue
                lines = list(verdict_lines(trial, task))
                if trial.stop_reason != "done":
                    lines.insert(1, f"  {trial.events[-1].last_words}")
                alike.setdefault("\n".join(lines), []).append(trial.trial)
            for text, numbers in list(alike.items())[:_MAX_SHOWN]:
                label = "Trials" if len(numbers) > 1 else "Trial"
                yield f"\n{label} {', '.join(map(str, numbers))}: {text}"
                yield f"  thinkingbox show {task.id} --run {run} --trial {numbers[0]}"
