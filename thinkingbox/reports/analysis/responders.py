"""Who answered in a run, and whether that differs between two runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from thinkingbox.base.records.responders import MOST_RESPONDERS, Responder
from thinkingbox.base.records.usage import Role
from thinkingbox.base.store.responder_counts import ResponderCounts, listed, told_apart


class Served(Responder):
    asked: str
    """The model that the run names."""
    trials: int
    """Those in which it answered at least once."""


class Responders(ResponderCounts):
    def by_role(self) -> dict[Role, list[Served]]:
        served: dict[Role, list[Served]] = {}
        for role in get_args(Role):
            for asked, trials in self._by_name(role).items():
                served.setdefault(role, []).extend(
                    Served(model=responder.model, host=responder.host, asked=asked, trials=count)
                    for responder, count in trials.most_common(MOST_RESPONDERS)
                )
        return served

    def changes_to(self, other: "Responders") -> Iterator[str]:
        """Compare this run, A, with another, B. Only a role for which both name one model can have changed."""
        for role in get_args(Role):
            theirs = other._by_name(role)
            for asked, ours in self._by_name(role).items():
                if asked in theirs and told_apart(ours) != told_apart(theirs[asked]):
                    yield (
                        f"Both runs name {asked} as the {role}, but it was {listed(ours)} in A, and "
                        f"{listed(theirs[asked])} in B."
                    )

    def _by_name(self, role: Role) -> dict[str, Counter[Responder]]:
        merged: dict[str, Counter[Responder]] = defaultdict(Counter)
        for (of_role, asked, _), trials in self.trials.items():
            if of_role == role:
                merged[asked].update(trials)
        return dict(merged)


def answered_lines(answered_by: Mapping[Role, Sequence[Served]]) -> Iterator[str]:
    for role, served in answered_by.items():
        trials: Counter[Responder] = Counter()
        for one in served:
            trials[Responder(model=one.model, host=one.host)] += one.trials
        yield f"Answered as the {role}: {listed(trials)}."
