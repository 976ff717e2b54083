"""How variants get their task ids, so that a change to one variant never gives another's id to a different task.

A variant's name is `workflow/variant`. Its derived id, such as `shop-v3fa9c2e1`, follows from that name alone. A
manifest pins a number, such as `retail-017`, to each name. Neither tells an agent anything of the workflow or the
answer.
"""

from collections.abc import Iterable, Mapping
from typing import Self

from thinkingbox.base.records.serialization import Record, digest

VARIANT_CODE = "v[0-9a-f]{8}"
"""A pattern for what `variant_code` returns."""
UNKNOWN_VARIANT = ""
"""The name for a variant that a manifest of format 1 lists, when there is no telling which variant that was."""


def variant_code(name: str) -> str:
    """Return the last part of a variant's derived id.

    It starts with a letter, so that it is never taken for a number.
    """
    return f"v{digest(name)[:8]}"


def derived_id(domain: str, name: str) -> str:
    return f"{domain}-{variant_code(name)}"


class NumberedIds(Record):
    """The numbered ids of one domain. Ids are only ever added: one stays here after its variant has been removed."""

    variants: dict[str, str]
    """The name of the variant that each id stands for."""
    training: list[str]
    """The ids that numbered training ids cycle through. This list never changes, since that would move them all."""
    added: dict[str, int] = {}
    """The addition to the suite that brought each id, counted from 1. The suite's first ids are not listed."""
    seal: str = ""
    """A digest of the other fields, which shows an edit by hand or a bad merge."""

    @classmethod
    def by_position(cls, domain: str, held_out: Mapping[str, bool]) -> Self:
        """Number the variants in the order of their names' digests.

        `held_out` maps each name to whether it is held out.
        """
        variants = _numbered(domain, held_out, 1)
        return cls(variants=variants, training=[task_id for task_id, name in variants.items() if not held_out[name]])

    def extended(self, domain: str, names: Iterable[str], addition: int) -> Self:
        """Return these ids, with the next free numbers given to the names that have none."""
        new = _numbered(domain, set(names) - set(self.variants.values()), len(self.variants) + 1)
        return self.model_copy(
            update={"variants": self.variants | new, "added": self.added | dict.fromkeys(new, addition)}
        )

    def sealed(self) -> Self:
        return self.model_copy(update={"seal": digest([list(self.variants.items()), self.training, self.added])})


def _numbered(domain: str, names: Iterable[str], first: int) -> dict[str, str]:
    return {f"{domain}-{number:03}": name for number, name in enumerate(sorted(names, key=digest), start=first)}
