"""The tasks of a suite in a folder, as a training environment serves them.

`test` has the tasks that `eval` runs. `train` has new draws of the suite's scenarios. A task file cannot be drawn anew,
so it is in `train` only if the suite has nothing else.
"""

import asyncio
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from random import Random

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError, unknown_name_message
from thinkingbox.base.records.dual_control import Control
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.task import Task
from thinkingbox.base.terminal.output import format_count
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.generation.build_task import build_without_flips
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.training_ids import training_id
from thinkingbox.integrations.rl import splits
from thinkingbox.integrations.rl.ready_tasks import ReadyTask, ReadyTasks
from thinkingbox.integrations.rl.rollout import tools_in
from thinkingbox.integrations.rl.server_rollout import open_rollouts
from thinkingbox.integrations.rl.splits import ResetArguments, Split, TaskFilter
from thinkingbox.integrations.rl.task_source import Toolbox
from thinkingbox.suites.folder.suite import FolderSuite
from thinkingbox.suites.selection import tasks_at_levels
from thinkingbox.suites.task_length import task_tokens


@dataclass(frozen=True)
class _Entry:
    """What a reset's filter needs to know of a task file or a scenario's variant."""

    id: str
    domain_name: str
    workflow: str
    tags: Sequence[str]
    level: int | None = None
    depth: int | None = None
    """A variant's is known only once a task has been drawn."""
    slot: Slot | None = None


class FolderTasks:
    """A suite's tasks. Every task file is built at once, so that a mistake in one does not wait for its turn."""

    def __init__(self, suite: FolderSuite, train_seed: int = 0, fresh: str | None = None) -> None:
        self._suite, self._train_seed, self._fresh = suite, train_seed, fresh
        self.domains = [suite.name]
        open_rollouts().require_room(suite)  # Building a server's task plays its steps there.
        ids = [task.id for task in suite.list_tasks()]
        suite.check_fresh(ids, fresh)
        if judged := suite.tasks_needing_judge(ids):
            raise InputError(
                f"A training environment has no judge, and a judge decides {format_count(len(judged), 'task')} of "
                f"{suite.folder}, such as {judged[0]}. Serve a copy without the rubrics that decide, or `truthful`."
            )
        slots = list(suite.toolset.slots.values())
        drawn = [_Entry(s.id, suite.name, s.workflow, s.variant.tags, s.level, slot=s) for s in slots]
        file_ids = [task_id for task_id in ids if not suite.draw(task_id)]
        self._files = {task.id: task for task in suite.load_tasks(file_ids)}
        files = [_Entry(t.id, t.domain, t.workflow, t.tags, depth=t.solution.depth) for t in self._files.values()]
        self._entries: dict[Split, list[_Entry]] = {
            "train": [entry for entry, slot in zip(drawn, slots, strict=True) if not slot.held_out] if slots else files,
            "test": drawn + files,
        }
        # An installed domain's own environment has the same tools, and must not take this suite's rows for its own.
        is_installed = suite.name in plugins.installed("domain")
        self._environment = f"{suite.name}_in_{suite.folder.name}" if is_installed else suite.name
        self._tokens: dict[str, TokenLength | None] = {}
        self._ready = ReadyTasks(self._build, lambda _: any(slot.level for slot in slots))

    @property
    def has_scenarios(self) -> bool:
        return bool(self._suite.toolset.slots)

    def candidates(self, request: ResetArguments) -> Iterator[str]:
        if request.task_id is not None:
            homes = self._splits_of(request.task_id)
            if "split" in request.model_fields_set and request.split not in homes:
                raise InputError(f"{request.task_id} is not in the split {request.split}.")
            yield self._suite.stable_id(request.task_id)
        elif request.index is not None:
            yield self._at(request.split, request.index)[0]
        else:
            seed = secrets.randbelow(splits.TRAIN_SIZE) if request.seed is None else request.seed
            for task_id, _ in islice(self._draws(request.split, request.task_filter, seed), splits.MAX_DRAWS):
                yield task_id

    async def ready(self, task_id: str) -> ReadyTask:
        task = self._files.get(task_id)
        if task and task.setting.is_external:
            return ReadyTask(await asyncio.to_thread(self._for_today, task))
        return await self._ready.get(task_id, self._fresh if "test" in self._splits_of(task_id) else None)

    def size_of(self, split: Split) -> int:
        return splits.TRAIN_SIZE if self._is_drawn(split) else len(self._entries[split])

    def describe(self, split: Split, index: int) -> Json:
        task_id, entry = self._at(split, index)
        return {"id": task_id, "split": split, "index": index, "domain": entry.domain_name, "workflow": entry.workflow}

    def toolboxes(self, control: Control) -> dict[str, Toolbox]:
        name, setting = self._suite.name, self._suite.toolset.setting
        tools = tools_in(setting, self._suite.find_sandbox(name), control)
        return {self._environment: Toolbox(name, tools, setting.phrases)}

    def environment_of(self, task_id: str) -> str:
        return self._environment

    def tokens_of(self, task_id: str) -> TokenLength | None:
        draw = self._suite.draw(task_id)
        public_id = draw.slot.id if draw else task_id
        if public_id not in self._tokens:
            self._tokens[public_id] = task_tokens(self._files.get(public_id) or self._suite.load_task(public_id))
        return self._tokens[public_id]

    def _is_drawn(self, split: Split) -> bool:
        return split == "train" and self.has_scenarios

    def _splits_of(self, task_id: str) -> Sequence[Split]:
        """An id is only ever looked up among the suite's own, and so cannot lead to a file."""
        if task_id in self._files:
            return ["test"] if self.has_scenarios else splits.SPLITS
        draw = self._suite.draw(task_id)
        if draw is None:
            raise InputError(unknown_name_message("task", task_id, [entry.id for entry in self._entries["test"]], " "))
        return ["train" if draw.is_training else "test"]

    def _at(self, split: Split, index: int) -> tuple[str, _Entry]:
        splits.require_index(split, index, self.size_of(split))
        if self._is_drawn(split):
            return next(self._draws(split, TaskFilter(), index))
        entry = self._entries[split][index]
        return entry.id, entry

    def _draws(self, split: Split, task_filter: TaskFilter, seed: int) -> Iterator[tuple[str, _Entry]]:
        fitting = self._fitting(split, task_filter)
        random = Random(f"reset/{seed}")
        for number in count():
            entry = random.choice(fitting)
            if entry.slot and split == "train":
                yield training_id(entry.slot, self._train_seed, splits.round_of(seed, number)), entry
            else:
                yield entry.id, entry

    def _fitting(self, split: Split, task_filter: TaskFilter) -> list[_Entry]:
        every = self._entries["test"]
        splits.require_known("domain", task_filter.domain, self.domains)
        splits.require_known("workflow", task_filter.workflow, {entry.workflow for entry in every})
        splits.require_known("tag", task_filter.tag, {tag for entry in every for tag in entry.tags})

        def fits(entry: _Entry) -> bool:
            return task_filter.matches(entry.workflow, entry.tags) and (
                entry.depth is None or task_filter.allows(entry.depth)
            )

        fitting = list(filter(fits, tasks_at_levels(self._entries[split], task_filter.level, self._suite.name)))
        if not fitting:
            why = " Task files and held-out workflows are only in the split test." if any(map(fits, every)) else ""
            raise InputError(f"No task of the split {split} has all of {task_filter.plain()}.{why}")
        return fitting

    def _for_today(self, task: Task) -> Task:
        """Return a server's task, built again if its dates have expired, since training goes on past midnight."""
        if task.today is not None and task.host.has_expired(task):
            task = self._files[task.id] = FolderSuite.open(self._suite.place).load_task(task.id)
        return task

    def _build(self, task_id: str, fresh: str | None) -> Task:
        if draw := self._suite.draw(task_id, fresh):
            return self._suite.attach(self._suite.with_suite_settings(build_without_flips(draw)))
        return self._files[task_id]
