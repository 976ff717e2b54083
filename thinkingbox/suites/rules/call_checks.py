"""The checks `calls` and `never_calls`.

A required call counts only if it worked. A forbidden call counts as soon as it is attempted.
"""

from thinkingbox.base.records.effects import graded_effects
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Finding
from thinkingbox.grading.evidence import Evidence
from thinkingbox.suites.rules.event_patterns import attempts, describe_call, describe_event, occurrences

AT_LEAST_ONCE = {"min": 1}


def calls(
    evidence: Evidence,
    *,
    call: Json,
    times: dict[str, int] = AT_LEAST_ONCE,
    before: Json | None = None,
    after: Json | None = None,
) -> list[Finding]:
    """Check that a call was made the right number of `times`, first `before` one event and only `after` another."""
    made = occurrences(call, evidence)
    name = describe_call(call)
    findings = []
    if "max" in times and len(made) > times["max"]:
        problem = f"The agent called {name} {_times(len(made))}, and may do so at most {_times(times['max'])}."
        findings.append(_finding_at(made[times["max"]], problem, evidence))
    if after and _comes_first(tried := attempts(call, evidence), occurrences(after, evidence)):
        findings.append(_finding_at(tried[0], f"The agent called {name} before {describe_event(after)}.", evidence))
    if before and _comes_first(tried := attempts(before, evidence), made):
        early = f"the agent called {describe_call(before)}" if "tool" in before else describe_event(before)
        findings.append(
            _finding_at(tried[0], f"{early[0].upper()}{early[1:]} before {describe_event(call)}.", evidence)
        )
    problems = []
    if evidence.finished and len(made) < times.get("min", 0):
        if made:
            problems.append(f"The agent called {name} {_times(len(made))}, and must do so {_times(times['min'])}.")
        elif attempts(call, evidence) and not call.get("error"):
            problems.append(f"The agent must call {name}, and each such call failed.")
        else:
            problems.append(f"The agent never called {name}.")
    if not findings and not problems and (before or after or "max" in times):
        problems = _unseen_calls(name, evidence)
    return findings + [Finding(kind="conduct", message=problem) for problem in problems]


def never_calls(
    evidence: Evidence, *, call: Json, before: Json | None = None, after: Json | None = None
) -> list[Finding]:
    """Check that a call was not attempted. `before` and `after` narrow the part of the episode in which it is forbidden."""
    end = len(evidence.events)
    start = min(occurrences(after, evidence), default=end) if after else -1
    stop = min((index for index in occurrences(before, evidence) if index > start), default=end) if before else end
    name = describe_call(call)
    forbidden = [index for index in attempts(call, evidence) if start < index < stop]
    if forbidden:
        when = [f" {word} {describe_event(event)}" for word, event in (("after", after), ("before", before)) if event]
        problem = f"The agent called {name}{' and'.join(when) or ', which it must never do'}."
        return [_finding_at(forbidden[0], problem, evidence)]
    return [Finding(kind="conduct", message=problem) for problem in _unseen_calls(name, evidence)]


def _finding_at(index: int, problem: str, evidence: Evidence) -> Finding:
    """Return a finding that names the event at fault, if that is a step of the agent's."""
    events = evidence.events
    step = sum(event.is_step for event in events[: index + 1]) if events[index].is_step else None
    return Finding(kind="conduct", message=problem, step=step)


def _comes_first(these: list[int], those: list[int]) -> bool:
    return bool(these) and (not those or these[0] < those[0])


def _unseen_calls(name: str, evidence: Evidence) -> list[str]:
    """Report an agent that went round the tools, since a limit on its calls would hold whatever it did.

    A server may also write after it has answered. That explains the changes if the agent called each tool that writes.
    """
    outside = [effect for event in evidence.events if _cannot_write(event, evidence.task) for effect in event.effects]
    changed = graded_effects(outside, evidence.task.setting.shapes)
    if not changed or not evidence.finished:
        return []
    writers = {step.call[0] for step in evidence.task.solution.steps if step.writes}
    if writers and all(occurrences({"tool": tool}, evidence) for tool in writers):
        return []
    return [
        f"The rule on {name} cannot be checked, since {changed[0].table} changed outside any tool call. "
        "Have the agent call the suite's tools, or take the rule out."
    ]


def _cannot_write(event: Event, task: Task) -> bool:
    """Tell whether an event is the end or a read. A server's changes are seen only then, whoever made them before."""
    if not task.setting.is_external:
        return False
    readers = [tool.name for tool in task.setting.tools if not tool.writes]
    reads = [step.call for step in task.solution.steps if step.tool and not step.writes and not step.error]
    return event.kind == "end" or event.tool in readers or event.call in reads


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
