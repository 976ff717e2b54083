"""A suite that an installed package publishes, such as `core`, a subset of one, or the endless suite `train`."""

from collections.abc import Iterator, Sequence

from thinkingbox.base import plugins
from thinkingbox.base.records.plan import Plan
from thinkingbox.base.records.serialization import digest
from thinkingbox.base.records.task import Task
from thinkingbox.base.store.task_entry import TaskEntry
from thinkingbox.base.token_estimates import TokenLength
from thinkingbox.domain.generation.build_task import Draw
from thinkingbox.domain.generation.domain import Slot
from thinkingbox.domain.generation.manifest import (
    CORE,
    is_in_subset,
    load_manifest,
    suite_names,
    suite_with_domains,
    whole_suite,
)
from thinkingbox.suites.installed import catalog
from thinkingbox.suites.installed.catalog import TRAIN
from thinkingbox.suites.installed.summaries import summaries_of, summary_of
from thinkingbox.suites.interface import Suite
from thinkingbox.suites.task_cache import present_cache_folder
from thinkingbox.suites.task_summary import TaskSummary


def installed_names() -> list[str]:
    return [*suite_names(), TRAIN]


def is_installed(name: str) -> bool:
    """Tell whether `installed_names` has the name, without reading other suites' manifests."""
    return name == TRAIN or whole_suite(name) in plugins.installed("suite")


class InstalledSuite(Suite):
    """Tasks that the scenarios of installed domains generate."""

    runs_own_code = False

    def __init__(self, place: str) -> None:
        super().__init__(place)
        self.name = place

    @classmethod
    def open(cls, place: str) -> "InstalledSuite":
        return cls(place)

    def list_tasks(self) -> list[Slot]:
        domains = load_manifest(CORE if self.name == TRAIN else self.name).domains
        slots = (slot for name in domains for slot in catalog.domain_named(name).slots.values())
        return [slot for slot in slots if is_in_subset(slot.id, self.name)]

    def select(
        self, patterns: Sequence[str], domains: Sequence[str], levels: Sequence[int], limit: int | None, seed: int
    ) -> list[str]:
        return catalog.task_ids(patterns, self.name, domains, levels, limit, seed)

    def build_task(self, task_id: str, fresh: str | int | None) -> Task:
        return catalog.load_task(task_id, fresh=fresh)

    def load_tasks(self, ids: Sequence[str], fresh: str | None = None, workers: int = 1) -> Iterator[Task]:
        return catalog.load_tasks(ids, fresh, workers)

    def summaries(self, ids: Sequence[str], fresh: str | None = None, workers: int = 1) -> Iterator[TaskSummary]:
        return summaries_of(ids, fresh, workers)

    def summary_of(self, task: Task) -> TaskSummary:
        return summary_of(task)

    def listed_tokens(self, task_id: str) -> TokenLength | None:
        return catalog.listed_tokens(self.draw(task_id).slot)

    def draw(self, task_id: str, fresh: str | int | None = None) -> Draw:
        return catalog.draw_of(task_id, fresh)

    def source_digest(self, ids: Sequence[str]) -> str | None:
        """A cache folder is named for the code that builds its tasks. A manifest says which variant an id stands for."""
        slots = [self.draw(task_id).slot for task_id in ids]
        folders = [present_cache_folder(domain) for domain in dict.fromkeys(slot.domain for slot in slots)]
        names = [folder.name for folder in folders if folder]
        return digest([names, [slot.name for slot in slots]]) if len(names) == len(folders) else None

    def count_to_generate(self, ids: Sequence[str], fresh: str | None) -> int:
        return sum(not catalog.is_built(self.draw(task_id, fresh)) for task_id in ids)

    def has_live_tasks(self, ids: Sequence[str]) -> bool:
        return any(self.draw(task_id).slot.level is not None for task_id in ids)

    def check_fresh(self, ids: Sequence[str], fresh: str | int | None) -> None:
        if fresh is not None:
            self.draw(ids[0], fresh)  # This refuses training tasks, which no selection mixes with others.

    def owner_of(self, ids: Sequence[str]) -> Suite:
        """An id or `--domain` may select the tasks of another installed suite than the one that was named."""
        if self.name == TRAIN:
            return self
        if whole_suite(self.name) != self.name and all(is_in_subset(task_id, self.name) for task_id in ids):
            return self
        return InstalledSuite(suite_with_domains((task_id.rpartition("-")[0] for task_id in ids), self.name))

    def version_of(self, entries: Sequence[TaskEntry], fresh: str | None) -> str | None:
        """Twins and training tasks have hashes of their own, and take the version of the tasks that they are drawn from."""
        manifest = load_manifest(suite_with_domains((entry.domain for entry in entries), self.name))
        if self.name == TRAIN or fresh is not None:
            listed = all(manifest.hash_of(entry.domain, self.draw(entry.id).slot.id) for entry in entries)
        else:
            listed = all(manifest.hash_of(entry.domain, entry.id) == entry.hash for entry in entries)
        return manifest.version if listed else None

    def first_changed(self, entries: Sequence[TaskEntry], plan: Plan) -> str | None:
        """A run of the manifest's present version needs no task to be built again."""
        if plan.suite_version is not None and plan.suite_version == self.version_of(entries, plan.fresh):
            return None
        return super().first_changed(entries, plan)
