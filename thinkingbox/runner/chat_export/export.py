"""Turns a stored run's trials into chat rows, and says what the person who trains on them must know."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from thinkingbox.agents.tool_only_episode import with_talk_by_tool
from thinkingbox.base.errors import InputError
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.records.trial import Trial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.terminal.output import format_count
from thinkingbox.domain.generation.training_ids import TRAINING_ID
from thinkingbox.episode.chat_rows import chat_row
from thinkingbox.episode.conversation_tools import message_user
from thinkingbox.runner.chat_export.offered_tools import OfferedTools
from thinkingbox.suites.dataset.layout import CANARY

_WRITING_IS_TALK_IN_0_1 = (
    "Everything that you write outside a tool call is shown to the user, and they answer when you write without "
    "calling a tool.",
    "你在工具调用之外写的内容，用户都看得到；你只写话、不调用工具时，用户就会回复。",
)
"""The sentences of its system prompts that version 0.1.0 replaced for an agent that talks through `message_user`."""
_NOTES = {
    "evaluation": (
        "Do not train on this file if you will report the model's score: it has {rows} of evaluation tasks, or of "
        "their twins. For rows that are safe to train on, export a run of `--suite train`."
    ),
    "own": "A model that is trained on this file must be scored on other tasks than those of its {rows}.",
    "baseline": "The file has {rows} of a scripted baseline, and not of a model. `thinkingbox demos` writes better ones.",
    "custom": (
        "The file has {rows} of a custom agent. They hold the prompt and tools that it was offered, and what it did. "
        "What it sent to its own model is not known."
    ),
    "split": "In {rows}, the run did not record which calls shared a turn, so each call is a turn of its own.",
    "fractions": (
        'In {rows}, a call has a fraction, which `load_dataset("json")` may alter, as 0.3 to 0.30000000000000004. '
        "Read the file as docs/training-data.md shows under Fractions."
    ),
    "idle": "Left out {rows} in which the agent said and called nothing.",
}


class ChatExport:
    """The chat rows of a run. `suite` names the run's suite, and so allows its code to run."""

    def __init__(self, store: RunStore, *, only_passed: bool = False, suite: str | None = None) -> None:
        if any(store.setting(name).closing for name in {entry.setting for entry in store.entries()}):
            raise InputError(
                "ThinkingBox-Bench's terms allow evaluation only, so its trials are not exported as training data. "
                "To analyse them, use --format jsonl."
            )
        self._store = store
        self._only_passed = only_passed
        self._tools = OfferedTools(store, suite)
        self._counts = Counter[str]()

    def rows(self) -> Iterator[Json]:
        """Yield a row for the latest attempt at each trial. Having none is an error, since trainers refuse an empty file."""
        plan = self._store.plan
        trials = (each for each in self._store.trials(events=True) if each.outcome == "pass" or not self._only_passed)
        is_empty = True
        for task_id, of_task in groupby(trials, key=lambda trial: trial.task):
            task = self._store.task(task_id)
            for trial in of_task:
                arm = plan.for_levels(trial.levels)
                row = self._row(arm, task, trial)
                turns = sum(message["role"] == "assistant" for message in row["messages"])
                self._counts.update(_notes_on(arm, trial, turns))
                if turns:
                    is_empty = False
                    yield row
        if is_empty:
            which = "that passed" if self._only_passed else "in which the agent did anything"
            raise InputError(f"{self._store.folder} has no trial {which}, so there is no row to write.")

    def notes(self) -> list[str]:
        """Return the notes on the rows that have been yielded."""
        counts = self._counts
        return [text.format(rows=format_count(counts[name], "row")) for name, text in _NOTES.items() if counts[name]]

    def _row(self, arm: Plan, task: Task, trial: Trial) -> Json:
        phrases = task.setting.phrases
        instructions = task.instructions_with(arm.system_prompt, arm.control, hints=arm.hints)
        tools = self._tools.of(task)
        if arm.agent.kind in ("command", "image"):
            if arm.version == "0.1.0":
                for sentence in _WRITING_IS_TALK_IN_0_1:
                    instructions = instructions.replace(sentence, phrases.writing_is_talk, 1)
            instructions = with_talk_by_tool(instructions, phrases)
            tools = [*tools, message_user(phrases)]
        marks_errors = arm.agent.conventions.marks_errors
        return chat_row(instructions, tools, trial.events, nudge=phrases.nudge, marks_errors=marks_errors) | {
            "task": task.id,
            "domain": task.domain,
            "workflow": task.workflow,
            "trial": trial.trial,
            "agent": arm.agent.full_name,
            "agent_kind": arm.agent.kind,
            "levels": ", ".join(f"{factor}={level}" for factor, level in trial.levels.items()),
            "outcome": trial.outcome,
            "stop_reason": trial.stop_reason,
            "canary": CANARY if _is_for_evaluation(arm, task.id) else "",
        }


def _is_for_evaluation(plan: Plan, task_id: str) -> bool:
    return not plan.has_folder_suite and not TRAINING_ID.fullmatch(task_id)


def _notes_on(arm: Plan, trial: Trial, turns: int) -> Iterator[str]:
    if not turns:
        yield "idle"
        return
    if _is_for_evaluation(arm, trial.task):
        yield "evaluation"
    if arm.has_folder_suite:
        yield "own"
    if arm.agent.kind == "baseline":
        yield "baseline"
    if arm.agent.is_custom:
        yield "custom"
    if any(_has_fraction(event.arguments) for event in trial.events if event.actor == "agent"):
        yield "fractions"
    usage = trial.usage.get("agent")
    if arm.agent.kind == "model" and usage and turns > usage.requests:  # Earlier releases did not store `parallel`.
        yield "split"


def _has_fraction(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(_has_fraction, value.values()))
    if isinstance(value, list):
        return any(map(_has_fraction, value))
    return isinstance(value, float) and not value.is_integer()
