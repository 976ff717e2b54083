"""The live suite `examples/tool_hire`, and variants of it that a test writes."""

import asyncio
import json
import shutil
import sys
from functools import cache
from pathlib import Path
from textwrap import dedent

from tests.support.suites import ROOT, edit
from thinkingbox.base.records.solution import Step
from thinkingbox.domain.generation.build_task import Draw, build_from_draw
from thinkingbox.suites.folder.suite import FolderSuite
from thinkingbox.suites.validation.replay import replay
from thinkingbox.suites.validation.validate import _validate_generated

EXAMPLE = ROOT / "examples/tool_hire"
_IMPORTS = """
from typing import Literal
from dataclasses import replace
from thinkingbox import FreeText, LooseText, TextSet
from thinkingbox.live import FreeLines, where
"""
_ONLY = """
from types import ModuleType
chosen = ModuleType("chosen")
vars(chosen).update({{name: globals()[name] for name in {hazards}}})
domain = replace(domain, modules=[chosen], levels=[Level(requests=1, hazards={real}, twins={twins})])
"""


class HireSuite:
    def __init__(self, folder):
        self.suite = FolderSuite.open(str(Path(folder, "suite.yaml")))
        self.domain = self.suite.draw(self.suite.list_tasks()[0].id).slot.domain
        self.code = sys.modules[self.domain.populate.__module__]

    def draw(self, level=1, number=1):
        return Draw.of(self.domain.variants[f"level_{level}/{number:02}"])

    def task(self, level=1, number=1):
        return self.suite.attach(build_from_draw(self.draw(level, number)))

    def problems(self, level=1, number=1):
        """Return what `validate` finds wrong with one task."""
        return _validate_generated(self.draw(level, number), self.suite, None)[0].problems


def variant(code="", *, only=(), twins=0, edits=(), folder="hire"):
    """Write the example with more code, and open it. With `only`, a task is one request with just those hazards."""
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    file = Path(folder, "domain.py")
    edit(file, "sandbox = Sandbox(", f"{_IMPORTS}\n{dedent(code)}\nsandbox = Sandbox(")
    for old, new in edits:
        edit(file, old, new)
    if only:
        file.write_text(file.read_text() + _ONLY.format(hazards=list(only), real=len(only) - twins, twins=twins))
    return HireSuite(folder)


@cache
def example():
    return HireSuite(EXAMPLE)


@cache
def task_with(kind, level=1, *, real=True):
    """Return the example's first task that has this kind of hazard, or its harmless twin, and that hazard."""
    for number in range(1, 11):
        task = example().task(level, number)
        for hazard in task.solution.hazards if real else task.solution.twins:
            if hazard.kind == kind:
                return task, hazard
    raise LookupError(kind)


def step(tool, **arguments):
    return Step(tool=tool, arguments=arguments)


def writes_of(task):
    return [each for each in task.solution.steps if each.writes]


def play(task, steps):
    """Take these steps and then report back, and return the replay's verdict and events."""
    calls = [each for each in steps if each.tool]
    return asyncio.run(replay(task, [*calls, Step(say="Done.")]))


def answer(instance, tool, **arguments):
    """Return a call's answer as JSON data, or the text of its refusal."""
    result = instance.call(tool, arguments)
    return result.text if result.error else json.loads(result.text)
