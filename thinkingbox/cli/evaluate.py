"""The verb `eval`."""

import re
import signal
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from thinkingbox.cli.options import AsJson, Domains, Fresh, Limit, Patterns, Seed, Suite, Workers, select
from thinkingbox.cli.output import INCOMPLETE, INTERRUPTED, counted, note
from thinkingbox.cli.results import print_summary

if TYPE_CHECKING:
    from thinkingbox.records.run import Plan
    from thinkingbox.running.driver import Pace

NO_AGENT_GIVEN = """\
No model was named, so this runs `careless`: a scripted baseline that follows each task's answer, with seeded slips.
To evaluate a model, add: -m openai-compatible/NAME --base-url URL"""


def evaluate(
    patterns: Patterns = None,
    suite: Suite = "core",
    domains: Domains = None,
    limit: Limit = None,
    fresh: Fresh = None,
    seed: Seed = 0,
    trials: Annotated[int, Option("-k", "--trials", min=1, help="Trials of each task.")] = 20,
    model: Annotated[str | None, Option("-m", "--model", help="A model, as provider/name.")] = None,
    base_url: Annotated[str | None, Option(help="The model's endpoint. The key is read from OPENAI_API_KEY.")] = None,
    agent: Annotated[str | None, Option(help="A scripted baseline: reference, careless or idle.")] = None,
    concurrency: Annotated[int, Option("-c", "--concurrency", min=1, help="Trials in flight, over all workers.")] = 16,
    workers: Workers = None,
    max_steps: Annotated[int, Option(min=1, help="Tool calls and messages allowed in a trial.")] = 200,
    timeout: Annotated[float, Option(min=0, help="Seconds allowed in a trial, retries aside; 0 for no limit.")] = 1800,
    max_retries: Annotated[int, Option(min=0, help="Retries of a model request that fails.")] = 5,
    output: Annotated[Path | None, Option("-o", "--output", help="The run's folder.", show_default="in runs/")] = None,
    as_json: AsJson = False,
) -> None:
    """Run an agent on the tasks, and report how reliable it is."""
    from thinkingbox.agents.choosing import agent_spec
    from thinkingbox.processes import cores
    from thinkingbox.records.run import Limits
    from thinkingbox.records.store import require_free
    from thinkingbox.running.driver import Pace
    from thinkingbox.running.planning import new_plan

    spec = agent_spec(model, agent, base_url)
    ids = select(patterns, suite, domains, limit, seed, fresh)
    folder = output or _new_folder(spec.name)
    require_free(folder)
    if model is None and agent is None:
        note(NO_AGENT_GIVEN)
    note(f"Running {spec.label} on {counted(len(ids), 'task')}, {counted(trials, 'trial')} each, into {folder}")
    limits = Limits(max_steps=max_steps, timeout=timeout if 0 < timeout < float("inf") else None)
    plan = new_plan(spec, suite=suite, fresh=fresh, trials=trials, seed=seed, limits=limits)
    previous = signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        _carry_out(plan, ids, folder, Pace(concurrency, workers or cores(), max_retries))
    except KeyboardInterrupt:
        note(f"Interrupted. The finished trials are in {folder}." if folder.exists() else "Interrupted.")
        raise Exit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
    if not print_summary(folder, as_json):
        raise Exit(INCOMPLETE)


def _carry_out(plan: "Plan", ids: list[str], folder: Path, pace: "Pace") -> None:
    import asyncio

    from thinkingbox.cli.progress import Meter, metered
    from thinkingbox.records.store import FILE_NAME, RunStore
    from thinkingbox.running.driver import drive
    from thinkingbox.running.planning import add_tasks
    from thinkingbox.suite.catalog import load_tasks

    made_folder, worth_keeping = not folder.exists(), True
    try:
        with RunStore.create(folder, plan) as store:
            try:
                add_tasks(store, metered("Building tasks", load_tasks(ids, plan.fresh, pace.workers), len(ids)))
                with Meter("Trials", len(ids) * plan.trials, ["pass", "fail", "error"]) as meter:
                    asyncio.run(drive(store, pace, lambda trial: meter.advance(trial.outcome)))
            except BaseException:
                worth_keeping = next(store.trials(), None) is not None
                raise
    finally:
        if not worth_keeping:  # So that the corrected command can use the same folder.
            for file in folder.glob(f"{FILE_NAME}*"):
                file.unlink()
            if made_folder:
                with suppress(OSError):
                    folder.rmdir()


def _new_folder(agent: str) -> Path:
    stem = (
        f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{re.sub(r'[^A-Za-z0-9.]+', '-', agent.rpartition('/')[2])[:60]}"
    )
    folders = (Path("runs", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
