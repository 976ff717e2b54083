"""Which models and hosts answered a run's requests, and whether that differs between two runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args
from urllib.parse import urlsplit

from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.served_models import MAX_RESPONDERS, Responder
from thinkingbox.base.records.usage import Role
from thinkingbox.base.store.served_model_counts import ResponderCounts, distinct_responders, format_responders


class ResponderTrials(Responder):
    asked: str
    """The model's name as the run gives it."""
    trials: int
    """The number of trials in which this responder answered at least once."""


def with_port(responder: Responder, asked: ModelSpec | None) -> Responder:
    """Return a responder as reports show it. Its host is stored with no port, so that a new port is not a new host."""
    host = responder.host
    if asked and asked.base_url:
        address = urlsplit(asked.base_url)
        if host == f"{address.scheme}://{address.hostname}":
            host = f"{address.scheme}://{address.netloc.rpartition('@')[2]}"
    return Responder(model=responder.model, host=host)


class RunResponders(ResponderCounts):
    def by_role(self) -> dict[Role, list[ResponderTrials]]:
        responders: dict[Role, list[ResponderTrials]] = {}
        for role in get_args(Role):
            for asked, trials in self._by_model_name(role).items():
                responders.setdefault(role, []).extend(
                    ResponderTrials(model=responder.model, host=responder.host, asked=asked, trials=count)
                    for responder, count in trials.most_common(MAX_RESPONDERS)
                )
        return responders

    def changes_to(self, other: "RunResponders") -> Iterator[str]:
        """Yield a warning for each model that both runs name, but that other responders answered for. This run is A."""
        for role in get_args(Role):
            theirs = other._by_model_name(role)
            for asked, ours in self._by_model_name(role).items():
                if asked in theirs and distinct_responders(ours) != distinct_responders(theirs[asked]):
                    yield (
                        f"Both runs name {asked} as the {role}, but it was {format_responders(ours)} in A, and "
                        f"{format_responders(theirs[asked])} in B."
                    )

    def _by_model_name(self, role: Role) -> dict[str, Counter[Responder]]:
        merged: dict[str, Counter[Responder]] = defaultdict(Counter)
        for (asked_role, asked, _), trials in self.trials.items():
            if asked_role == role:
                merged[asked].update(trials)
        return dict(merged)
