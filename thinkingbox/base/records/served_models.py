"""Records which model and host really answered a request.

A name such as `latest`, a router or a gateway can hide that.
"""

from collections.abc import Iterable, Mapping

from thinkingbox.base.records.serialization import Record
from thinkingbox.base.records.usage import Role

MAX_RESPONDERS = 10
"""How many responders are kept for each role of a trial, since a server may give a new name in every response."""


class Responder(Record):
    """A model at a host. Both names may come from the server, and so are untrusted text."""

    model: str
    """The model that the response named, or empty if it named none."""
    host: str
    """A router's name for a provider, or an address without its port and path."""

    @property
    def label(self) -> str:
        return f"{self.model or 'an unnamed model'} at {self.host}"


AnsweredBy = dict[Role, list[Responder]]


def normalize_responders(responders: Mapping[Role, Iterable[Responder]]) -> AnsweredBy:
    """Return each role's responders as they are stored: distinct, sorted and limited in number."""
    return {
        role: sorted(set(found), key=lambda responder: responder.label)[:MAX_RESPONDERS]
        for role, found in responders.items()
    }
