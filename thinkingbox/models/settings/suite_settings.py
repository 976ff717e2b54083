"""The settings that a suite has supplied. Unlike the user's own, they are given up if the model refuses them."""

import re

from thinkingbox.base.records.conventions import DEPARTURE
from thinkingbox.base.records.plan import ModelSpec
from thinkingbox.base.records.serialization import Json
from thinkingbox.base.records.usage import Role
from thinkingbox.models.errors.exceptions import Rejected
from thinkingbox.models.providers.catalog import provider_of


class SuiteSettings:
    """All chats with one model share this, so that a refusal is met only once."""

    def __init__(self, spec: ModelSpec, role: Role) -> None:
        supplied = spec.conventions.settings.get(provider_of(spec.name).wire, {})
        self._role = role
        untyped = {path.partition(".")[0] for path in spec.defaults}
        self._supplied = {name: value for name, value in supplied.items() if name in untyped}
        self._refused: set[str] = set()

    def without_refused(self, request: Json) -> Json:
        return {name: value for name, value in request.items() if name not in self._refused}

    def give_up(self, rejected: Rejected, request: Json) -> bool:
        """Give up those of a request's settings that its refusal names, and say whether there were any."""
        named = {name for name in self._supplied if name in request and self._is_named(name, rejected.text)}
        self._refused |= named
        return bool(named)

    @property
    def warnings(self) -> set[str]:
        return {f"{DEPARTURE} The {self._role}'s model refuses {name}, so it was left out." for name in self._refused}

    def _is_named(self, name: str, text: str) -> bool:
        """A refusal may name a field within the setting, and may put spaces for its underscores."""
        value = self._supplied[name]
        inner = [field for field in value if field != "type"] if isinstance(value, dict) else []
        return any(re.search(field.replace("_", "[_ ]"), text, re.IGNORECASE) for field in [name, *inner])
