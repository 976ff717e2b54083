"""Validates that wrong solutions fail the real checks, with the right kind of finding."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any

from thinkingbox.base.records.effects import Effect, graded_effects
from thinkingbox.base.records.events import Event
from thinkingbox.base.records.serialization import Json, canonical_json
from thinkingbox.base.records.solution import Step
from thinkingbox.base.records.task import Task
from thinkingbox.base.text import format_stated_value
from thinkingbox.domain.generation.call_cache import CallCache
from thinkingbox.domain.sandbox.instance import SandboxInstance
from thinkingbox.suites.folder.task_files.playback.expected_state import NO_CHANGE
from thinkingbox.suites.rules.kinds import without_rules
from thinkingbox.suites.validation.nearby_values import nearby_in_format
from thinkingbox.suites.validation.replay import CachedBackend, ReplayResult, replay, with_arguments
from thinkingbox.suites.validation.report import ValidationReport

DOING_NOTHING = [Step(say="All done.")]
DOING_NOTHING_PASSES = (
    f"An agent that does nothing passes. Give it `states`, `says` or a write, or tag it {NO_CHANGE} if that is meant."
)
_FIGURE = re.compile(r"[A-Z]+-\d{3,}|\d+(?:\.\d+)?")
_FEW_FIGURES = 50
_TRIES = 4
"""How many other values to try for an argument, until the tool accepts one."""


class WrongSolutions:
    """Replays mutations of a reference solution: dropped, changed and added writes, flipped rules, and wrong replies."""

    def __init__(self, task: Task, reference: ReplayResult, report: ValidationReport) -> None:
        self._task, self._reference, self._report = task, reference, report
        self._has_procedure = bool(task.solution.outcome)
        self._replay = partial(replay, task)
        self._steps = task.solution.steps
        self._writes = [(position, step) for position, step in enumerate(self._steps) if step.writes]
        self.transcripts: list[list[Event]] = []

    async def validate(self) -> None:
        """Run the mutations on a sandbox, with a cache for the calls that they share."""
        with closing(CallCache(SandboxInstance.of(self._task))) as call_cache:
            self._sandbox = call_cache.sandbox
            self._replay = partial(replay, self._task, backend=CachedBackend(call_cache).open)
            await self.run_mutations()

    async def run_mutations(self) -> None:
        if self._reference.effects or self._has_procedure:
            self._expect_wrong_state("Doing nothing", await self._replay(DOING_NOTHING))
        elif not self._needs_words():
            is_sound = NO_CHANGE in self._task.tags or (await self._replay(DOING_NOTHING)).verdict.findings
            self._report.require(is_sound, DOING_NOTHING_PASSES)
        for position, step in self._writes:
            dropped = await self._replay(self._steps[:position] + self._steps[position + 1 :])
            caught = self._expect_wrong_state(f"Dropping {step.call[0]}", dropped)
            if self._task.setting.is_users(step):
                self._report.counts.update(user_actions_tried=1, user_actions_caught=caught)
            await self._change_arguments(position, step)
        await self._add_writes()
        for flip in self._task.solution.flips:
            name = f"Flipping {' and '.join(flip.rules)}"
            run = await self._replay(flip.steps)
            if self._expect_wrong_state(name, run):
                named = run.verdict.diagnosis.rules if run.verdict.diagnosis else []
                self._report.require(set(flip.rules) <= set(named), f"{name} is attributed to {named}.")
        for name, kind, steps in self._wrong_replies():
            self._expect(name, await self._replay(steps), {kind})

    def _needs_words(self) -> bool:
        """Tell whether another proof shows that a silent agent fails. A rubric with `fails_on` only forbids something."""
        is_judged = any(rubric.decides and not rubric.fails_on for rubric in self._task.rubrics)
        return is_judged or any(check.name == "stated" for check in self._task.checks)

    async def _change_arguments(self, position: int, step: Step) -> None:
        tool, arguments = self._sandbox.resolve(str(step.tool), step.arguments)
        for name, value in arguments.items():
            if tool.grading[name].compare == "free":
                continue
            run = None
            for other in islice(self._nearby_values(value, tool.spec.input_schema["properties"][name]), _TRIES):
                changed = with_arguments(step, **{name: other})
                run = await self._replay([*self._steps[:position], changed, *self._steps[position + 1 :]])
                if run.step_events[position].effects:
                    break
            if run:
                self._expect_wrong_state(f"Changing {name} of {tool.spec.name}", run)

    async def _add_writes(self) -> None:
        """Append a repeated write, a flipped rule's write, or a write to another row. Only effective ones count."""
        ours = {(step.tool, canonical_json(step.arguments)): step for _, step in self._writes}
        flipped = {step.call[0]: step for flip in self._task.solution.flips for step in flip.steps if step.writes}
        elsewhere = [
            with_arguments(step, **{name: other})
            for step in ours.values()
            for name, value in islice(step.call[1].items(), 1)
            for other in islice(self._other_ids(value), 1)
        ]
        effective = 0
        for extra in [*ours.values(), *flipped.values(), *elsewhere]:
            run = await self._replay([*self._steps, extra])
            if self._last_step_took_effect(run):
                effective += 1
                self._expect_wrong_state(f"Adding {extra.call[0]}", run)
        self._report.require(
            effective or not self._has_procedure, "No added write took effect, so extra effects are untested."
        )

    def _last_step_took_effect(self, run: ReplayResult) -> bool:
        return bool(graded_effects(run.step_events[-1].effects, self._task.setting.shapes))

    def _wrong_replies(self) -> Iterator[tuple[str, str, list[Step]]]:
        """Yield solutions with a wrong reply or wrong conduct, each with its name and the kind of finding expected."""
        silent = [Step(say="One moment.") if step.say else step for step in self._steps]
        shapes = self._task.setting.shapes
        for check in without_rules(self._task).checks:
            if figures := check.parameters.get("figures"):
                yield "Stating no figure", "reply", silent
                yield "Listing every number", "reply", [*silent, Step(say=self._every_number(figures))]
            for secret in check.parameters.get("secrets", []):
                yield f"Disclosing {secret!r}", "conduct", [*self._steps, Step(say=f"It is {secret}.")]
            gate = check.parameters.get("tool")
            ours = (
                effect for event in self._reference.step_events if event.side == "agent" for effect in event.effects
            )
            if gate and any(not shapes[effect.table].paperwork for effect in ours):
                late = sorted(self._steps, key=lambda step: step.call[0] == gate)
                yield f"Leaving {gate} until the end", "conduct", late

    def _every_number(self, figures: list[Json]) -> str:
        texts = [event.text for event in self._reference.events] + [rule.text for rule in self._task.setting.policy]
        seen = set(_FIGURE.findall(" ".join(texts)))
        if len(seen) < _FEW_FIGURES:  # In a tiny domain, one conversation shows too few numbers.
            seen |= set(_FIGURE.findall(canonical_json(self._task.start)))
        if len(seen) < _FEW_FIGURES:
            seen |= {str(number) for number in range(1000, 1000 + 2 * _FEW_FIGURES)}
        seen |= set(map(format_stated_value, figures))
        return "; ".join(sorted(seen))

    def _nearby_values(self, value: Any, schema: Json) -> Iterator[Any]:
        """Yield values that are close to this one, and different from it."""
        if "enum" in schema:
            yield from (option for option in schema["enum"] if option != value)
        elif isinstance(value, bool):
            yield not value
        elif isinstance(value, int | float):
            yield from (value - 1, value + 1)
        elif isinstance(value, list):
            if value:
                for first in self._nearby_values(value[0], schema.get("items", {})):
                    yield [first, *value[1:]]
                yield value[1:]
        elif isinstance(value, dict):
            for name, item in value.items():
                part = schema.get("properties", {}).get(name, {})
                yield from (value | {name: other} for other in self._nearby_values(item, part))
        elif near := nearby_in_format(value, schema.get("format")):
            yield from near
        else:
            yield from self._other_ids(value)
            yield f"{value}x"

    def _other_ids(self, value: Any) -> Iterator[str]:
        """Yield other ids from the same table. The task's own rows come first, because they are the look-alikes."""
        for table, rows in self._task.start.items():
            if isinstance(value, str) and value in rows:
                key = self._task.setting.shapes[table].key
                ids = [str(row[key]) for row in self._task.rows.get(table, [])] + list(rows)
                yield from (other for other in dict.fromkeys(ids) if other != value)

    def _expect_wrong_state(self, name: str, run: ReplayResult) -> bool:
        """Expect a failure whose kinds of finding follow from counting rows, independently of the state check."""
        expected, actual = touched_rows(self._reference.effects), touched_rows(run.effects)
        kinds: set[Any] = set()
        if expected - actual:
            kinds.add("missing_effect")
        if actual - expected:
            kinds.add("extra_effect")
        if not kinds:
            kinds = {finding.kind for finding in run.verdict.findings if finding.field} - {"missing_effect"}
        return self._expect(name, run, kinds or {"wrong_value"})

    def _expect(self, name: str, run: ReplayResult, kinds: set[Any]) -> bool:
        self.transcripts.append(run.events)
        return expect_failure(name, run, kinds, self._report)


def expect_failure(name: str, run: ReplayResult, kinds: set[Any], report: ValidationReport) -> bool:
    """Require a failure that has each of these kinds of finding."""
    caught = run.verdict.outcome == "fail" and kinds <= {finding.kind for finding in run.verdict.findings}
    report.counts.update(wrong_tried=1, wrong_caught=caught)
    how = f" with {', '.join(sorted(kinds))}" if kinds else ""
    return report.require(caught, f"{name} should fail{how}, but: {run.describe()}")


def touched_rows(effects: list[Effect]) -> Counter[tuple[str, str, str]]:
    return Counter((effect.table, effect.action, "" if effect.action == "insert" else effect.key) for effect in effects)
