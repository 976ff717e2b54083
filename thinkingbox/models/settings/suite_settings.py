"""The request settings that a suite supplies. Unlike the user's, they are dropped if the model refuses them."""

import re

from thinkingbox.base.records.conventions import DEPARTURE
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Role
from thinkingbox.models.errors.exceptions import RequestRejected
from thinkingbox.models.providers.catalog import provider_of


class SuiteSettings:
    """Tracks which of a suite's settings one model has refused. All its chats share this."""

    def __init__(self, spec: ModelSpec, role: Role) -> None:
        supplied = spec.conventions.settings.get(provider_of(spec.name).wire, {})
        self._role = role
        defaults = {path.partition(".")[0] for path in spec.defaults}
        self._supplied = {name: value for name, value in supplied.items() if name in defaults}
        self._refused: set[str] = set()

    def without_refused(self, request: Json) -> Json:
        return {name: value for name, value in request.items() if name not in self._refused}

    def drop_refused(self, rejected: RequestRejected, request: Json) -> bool:
        """Drop the suite's settings that a refusal of this request names, and return whether there were any."""
        named = {name for name in self._supplied if name in request and self._is_named(name, rejected.text)}
        self._refused |= named
        return bool(named)

    @property
    def warnings(self) -> set[str]:
        return {f"{DEPARTURE} The {self._role}'s model refuses {name}, so it was left out." for name in self._refused}

    def _is_named(self, name: str, text: str) -> bool:
        """Return whether a refusal names a setting or a field within it, perhaps with spaces for underscores."""
        value = self._supplied[name]
        inner = [field for field in value if field != "type"] if isinstance(value, dict) else []
        return any(re.search(field.replace("_", "[_ ]"), text, re.IGNORECASE) for field in [name, *inner])
