"""Grades a trial of ThinkingBox-Bench by the benchmark's own check."""

from collections.abc import Sequence

from thinkingbox.base.records.events import Event, StopReason
from thinkingbox.base.records.trial import Verdict
from thinkingbox.episode.grader import Grader
from thinkingbox.grading.external_verdict import grade_by_ruling
from thinkingbox.suites.thinkingbox_bench.backend import BenchBackend


class BenchGrader(Grader):
    """The benchmark's server decides the outcome, and our findings explain it."""

    async def grade(self, events: Sequence[Event], stop_reason: StopReason) -> Verdict:
        assert isinstance(self.backend, BenchBackend)
        return grade_by_ruling(self.task, events, stop_reason, await self.backend.ruling())
