"""A whole kind of suite in one module. `tally:FILE` has a task for each number in the file.

It differs from our own suites in every way that a suite may: its own server, a greeting, a user who ends the chat, and a
verdict of its own that reads the transcript.
"""

from contextlib import asynccontextmanager
from pathlib import Path

from thinkingbox.base.records.brief import Brief, Line
from thinkingbox.base.records.effects import Effect, Shape
from thinkingbox.base.records.events import ToolResult, ToolSpec
from thinkingbox.base.records.solution import Solution, Step
from thinkingbox.base.records.task import NO_CLOCK, Setting, Task
from thinkingbox.base.records.trial import Finding, Verdict
from thinkingbox.episode.ending_rules import EndingRules
from thinkingbox.episode.grader import Grader
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.selection import TaskListing

GOODBYE = "Thanks. ###STOP###"
ADD = ToolSpec(name="add", description="Add to the tally.", input_schema={"type": "object"})
START = {"id": "tally", "total": 0}
SETTING = Setting(
    sandbox="tally",
    role="You keep a tally.",
    terms={},
    policy=[],
    shapes={"tally": Shape()},
    rows={"tally": [START]},
    tools=[ADD],
    has_clock=False,
)


class TallyServer:
    def __init__(self):
        self.row = self._reported = START

    async def list_tools(self):
        return [ADD]

    async def call(self, tool, arguments):
        self.row = self.row | {"total": self.row["total"] + arguments["amount"]}
        return ToolResult(text="Added.")

    async def effects(self):
        before, self._reported = self._reported, self.row
        return [Effect(table="tally", key="tally", before=before, after=self.row)]


class UserSaysGoodbye(EndingRules):
    greeting = "Hello! What shall I add?"

    def after_user_message(self, chat, text):
        if text.endswith("###STOP###"):
            chat.stop("done", "The user left.")


class PoliteGrader(Grader):
    """The total may overshoot, which our own check would fail. The agent must say please."""

    async def grade(self, events, stop_reason):
        findings = []
        if self.backend.row["total"] < self.task.given["number"]:
            findings.append(Finding(kind="wrong_value", message="The tally is too low."))
        if not any("please" in event.text for event in events if event.actor == "agent"):
            findings.append(Finding(kind="reply", message="The agent never said please."))
        passed = stop_reason == "done" and not findings
        return Verdict(outcome="pass" if passed else "fail", stop_reason=stop_reason, findings=findings)


class TallySuite(Suite):
    scheme = "tally"

    def list_tasks(self):
        return [TaskListing(f"add-{number}", "tally", "add") for number in Path(self.place).read_text().split()]

    def build_task(self, task_id, fresh):
        if task_id not in [task.id for task in self.list_tasks()]:
            raise self.unknown_task(task_id)
        number = int(task_id.removeprefix("add-"))
        return Task(
            id=task_id,
            workflow="add",
            variant=task_id,
            tags=[],
            setting=SETTING,
            now=NO_CLOCK,
            rows={},
            given={"number": number},
            brief=Brief(opening=Line(text=f"Add {number}."), later=[Line(text=GOODBYE)]),
            checks=[],
            solution=Solution(
                steps=[
                    Step(tool="add", arguments={"amount": number}, writes=True),
                    Step(say="Done, come again please."),
                ],
                effects=[Effect(table="tally", key="tally", before=START, after=START | {"total": number})],
            ),
        )

    @asynccontextmanager
    async def open_server(self, task):
        yield TallyServer()

    def ending_rules(self, task):
        return UserSaysGoodbye()

    def grader(self, task, backend):
        return PoliteGrader(task, backend)
