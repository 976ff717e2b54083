import asyncio
from functools import cache

import kiosk
from thinkingbox import load_task
from thinkingbox.base.records.solution import Step
from thinkingbox.episode.backends.in_memory import open_in_memory
from thinkingbox.suites.validation.replay import replay


@cache
def kiosk_task(variant="plain"):
    return load_task(kiosk_slot(variant).id)


def kiosk_slot(variant="plain"):
    return next(slot for slot in kiosk.domain.slots.values() if slot.variant.name == variant)


def attempt(task, steps):
    """Play these steps through MCP."""
    return asyncio.run(replay(task, steps, open_in_memory))


def found(task, steps):
    return [(finding.kind, finding.table, finding.field) for finding in attempt(task, steps).verdict.findings]


def call(tool, **arguments):
    return Step(tool=tool, arguments=arguments)


def changed(step, **arguments):
    return step.model_copy(update={"arguments": step.arguments | arguments})


class Plain:
    """The steps of the plain refund, by name."""

    def __init__(self):
        self.task = kiosk_task()
        self.steps = self.task.solution.steps
        self.read, self.ask, self.verify, self.refund, self.deposit, self.edit, self.tell = self.steps
        self.member, self.pass_id = self.refund.arguments["member_id"], self.edit.arguments["pass_id"]
        self.strangers_pass = self.task.setting.rows["pass"][0]

    def swapping(self, old, *new):
        return [taken for step in self.steps for taken in (new if step is old else [step])]


def ended(row):
    return row["outcome"], row["stop_reason"]


def one_trial(cli, task, *flags, status=0):
    """Run a task once, and return its exported row."""
    cli("eval", task.id, "--domain", "kiosk", "-k", "1", "-o", "run", *flags, status=status)
    return cli("export", "run").lines[0]


def kiosk_solutions():
    tasks = map(load_task, kiosk.domain.slots)
    return {task.opening: [step.plain() for step in task.solution.steps] for task in tasks}
