"""How variants get their task ids, so that a change to one variant never gives another's id to a different task.

A variant's name is `workflow/variant`. Its derived id, such as `shop-v3fa9c2e1`, follows from that name alone. A manifest
pins a number, such as `retail-017`, to each name. Neither tells an agent anything of the workflow or the answer.
"""

from collections.abc import Iterable, Mapping
from typing import Self

from thinkingbox.base.records.serialization import Record, digest

CODE = "v[0-9a-f]{8}"
"""The pattern of what `code_of` returns."""
UNKNOWN_VARIANT = ""
"""Stands for the name of a variant that a manifest of format 1 lists, when it cannot be told which one that was."""


def code_of(name: str) -> str:
    """The end of a variant's derived id. It opens with a letter, so that it is never taken for a number."""
    return f"v{digest(name)[:8]}"


def derived_id(domain: str, name: str) -> str:
    return f"{domain}-{code_of(name)}"


class Pins(Record):
    """The numbered ids of one domain. An id is only ever added: it stays here after its variant has been removed."""

    variants: dict[str, str]
    """The name of the variant that each id stands for."""
    training: list[str]
    """The ids that numbered training ids cycle through. Another length would move them all, so it never changes."""
    added: dict[str, int] = {}
    """For each id that the suite did not begin with, which of the suite's additions brought it, counted from 1."""
    seal: str = ""
    """A digest of the other fields, which shows an edit by hand or a bad merge."""

    @classmethod
    def by_position(cls, domain: str, held_out: Mapping[str, bool]) -> Self:
        """Number the variants in the order of their names' digests. `held_out` says of each name whether it is."""
        variants = _numbered(domain, held_out, 1)
        return cls(variants=variants, training=[task_id for task_id, name in variants.items() if not held_out[name]])

    def extended(self, domain: str, names: Iterable[str], addition: int) -> Self:
        """These pins, and the next free numbers for those of the names that have none."""
        new = _numbered(domain, set(names) - set(self.variants.values()), len(self.variants) + 1)
        return self.model_copy(
            update={"variants": self.variants | new, "added": self.added | dict.fromkeys(new, addition)}
        )

    def sealed(self) -> Self:
        return self.model_copy(update={"seal": digest([list(self.variants.items()), self.training, self.added])})


def _numbered(domain: str, names: Iterable[str], first: int) -> dict[str, str]:
    return {f"{domain}-{number:03}": name for number, name in enumerate(sorted(names, key=digest), start=first)}
