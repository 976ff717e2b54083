"""Finds the function behind a task's check, and calls it."""

from thinkingbox.base import plugins
from thinkingbox.base.records.task import Check
from thinkingbox.base.records.trial import Finding
from thinkingbox.grading.evidence import Evidence


def run_check(check: Check, evidence: Evidence) -> list[Finding]:
    return list(plugins.load("check", check.name)(evidence, **check.parameters))
