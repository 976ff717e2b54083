"""Warns as soon as a different model or provider begins to answer, while the run can still be stopped."""

from thinkingbox.base.records.served_models import Responder
from thinkingbox.base.store.packing import PackedTrial
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.base.store.served_model_counts import RequestedModel, ResponderCounts
from thinkingbox.base.terminal.output import print_note


class ResponderWatch:
    def __init__(self, store: RunStore) -> None:
        self._counts = ResponderCounts(store.plan)
        self._warned: set[RequestedModel] = set()
        if store.plan.models or store.plan.arms:
            for trial in store.trials():
                self._counts.add(trial.answered_by, trial.levels)

    def add(self, trial: PackedTrial) -> None:
        stored = trial.verdict.get("answered_by", {})
        answered_by = {role: [Responder(**one) for one in found] for role, found in stored.items()}
        self._counts.add(answered_by, trial.verdict.get("levels", {}))
        for asked, warning in self._counts.changes().items():
            if asked not in self._warned:
                self._warned.add(asked)
                print_note(f"warning: {warning}")
