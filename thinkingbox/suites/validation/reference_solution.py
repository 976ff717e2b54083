"""Proofs 1 and 2: the reference passes through real MCP, and uses nothing that an agent could not know."""

from thinkingbox.base.records.task import Task
from thinkingbox.domain.sandbox.sandbox import Sandbox
from thinkingbox.episode.backends.external.failure_text import reads_as_failure
from thinkingbox.episode.backends.in_memory import in_memory
from thinkingbox.suites.validation.proof import Proof, Replay, replay


async def prove_reference(task: Task, sandbox: Sandbox, proof: Proof) -> Replay | None:
    if not (run := await replay_reference(task, proof)):
        return None
    _prove_facts_were_said(task, run, proof)
    _prove_arguments_were_seen(task, sandbox, run, proof)
    written = {name for rule in sandbox.rules.values() for name in rule.figures}
    for name in sorted(set(task.solution.figures) - written):
        proof.problems.append(f"The procedure uses the figure {name}, which no rule states.")
    return run


async def replay_reference(task: Task, proof: Proof) -> Replay | None:
    steps, run = task.solution.steps, await replay(task, task.solution.steps, in_memory)
    proof.warnings |= run.warnings
    if not proof.require(run.verdict.outcome == "pass", f"The reference does not pass: {run.describe()}"):
        return None
    if not proof.require(len(run.taken) == len(steps), f"The chat ends before the last step. {run.events[-1].text}"):
        return None
    for step, event in zip(steps, run.taken, strict=True):
        problem = f"{step.call[0]} did not go as planned: {event.text[:200]}"
        if task.setting.is_external and step.tool and not event.error and reads_as_failure(event.text):
            proof.require(step.error or step.writes, f"{problem} If that is meant, add `error: true`.")
        else:
            proof.require(step.error == event.error, problem)
    return run


def seen_before(step: int, task: Task, run: Replay) -> str:
    earlier = [event.text for event in run.events[: _before(run, step)] if event.actor == "user" or event.tool]
    return " ".join([*earlier, task.setting.role, *(rule.text for rule in task.setting.policy)]).casefold()


def _before(run: Replay, step: int) -> int:
    """How many events come before this step."""
    if step >= len(run.taken):
        return len(run.events)
    return next(position for position, event in enumerate(run.events) if event is run.taken[step])


def _prove_facts_were_said(task: Task, run: Replay, proof: Proof) -> None:
    for heard in task.solution.heard:
        said = [event.text for event in run.events[: _before(run, heard.step)] if event.actor == "user"]
        proof.require(any(heard.quote in text for text in said), f"The fact {heard.fact} is used before it is said.")


def _prove_arguments_were_seen(task: Task, sandbox: Sandbox, run: Replay, proof: Proof) -> None:
    """Ids, names and codes cannot be worked out, so each must have been read or heard first."""
    for number, step in enumerate(task.solution.steps):
        if step.tool is None:
            continue
        seen, tool = seen_before(number, task, run), sandbox.resolve(step.tool, step.arguments)[0]
        for name, value in step.call[1].items():
            schema = tool.spec.input_schema["properties"][name]
            if tool.grading[name].compare == "free" or {"enum", "format"} & schema.get("items", schema).keys():
                continue
            for text in value if isinstance(value, list) else [value]:
                if isinstance(text, str):
                    problem = f"{step.call[0]} is given {name}={text!r}, which nobody said."
                    hint = " If it is the agent's own wording, give the argument the type FreeText." * step.writes
                    proof.require(text.casefold() in seen, problem + hint)
