"""The tree that a YAML, JSON or CSV file is read into, in which every value is still text and knows its line."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from thinkingbox.base.error_lists import ErrorCollector, LineError
from thinkingbox.base.errors import InputError, closest_spelling, unknown_name_message


@lru_cache(maxsize=4096)
def normalize_name(name: str) -> str:
    """Normalize a name, so that `Order ID`, `order-id` and `order_id` are equal. `B-` and `B+` stay different."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", name.casefold().strip())


def match_name(name: str, known: Iterable[str]) -> str | None:
    """Return the known name that `name` is a spelling of, or None if there is none or there are several."""
    alike = [option for option in known if normalize_name(option) == normalize_name(name)]
    if name in alike:
        return name
    return alike[0] if len(alike) == 1 else None


@dataclass(frozen=True)
class Node:
    """A text, list or mapping in a file.

    A value gets its type later, from the column or argument that it is for. So YAML's `no` and `01234` stay text
    in a text column.
    """

    value: "str | list[Node] | dict[str, Node]"
    file: Path
    line: int
    name: str = ""
    """The key or heading that the node is under."""
    quoted: bool = False
    """Whether the value was quoted, and so is text whatever it looks like."""
    in_sheet: bool = False

    def error(self, cause: str) -> InputError:
        """Return an error that names this node's file and line."""
        return LineError(self.file, self.line, cause)

    def refuse(self, cause: str) -> InputError:
        """Return an error that names this node's file, line and key."""
        return self.error(f"{self.name}: {cause}" if self.name else cause[0].upper() + cause[1:])

    @property
    def is_blank(self) -> bool:
        return self.value == "" and not self.quoted

    @property
    def is_null(self) -> bool:
        return not self.quoted and self.value in (("NULL",) if self.in_sheet else ("null", "NULL", "~"))

    def text(self) -> str:
        if not isinstance(self.value, str):
            hint = " Put quotes around text that holds a colon or starts with a bracket."
            raise self.refuse(f"this must be text.{hint}")
        return self.value

    def items(self) -> list["Node"]:
        """Return the node as a list. A single value stands for a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.is_blank or self.is_null else [self]

    def entries(self) -> dict[str, "Node"]:
        if self.is_blank or self.is_null:
            return {}
        if not isinstance(self.value, dict):
            raise self.refuse("this must be names with their values, as in `name: value`.")
        return self.value

    def named(self, known: Iterable[str], what: str = "key", errors: ErrorCollector | None = None) -> dict[str, "Node"]:
        """Return the entries under the known spellings of their names, and refuse every other name.

        With `errors`, the refusals are kept there, so that the caller can go on with the known entries.
        """
        known = list(known)
        refusals = ErrorCollector() if errors is None else errors
        found: dict[str, Node] = {}
        for written, node in self.entries().items():
            name = match_name(written, known)
            if name is None:
                refusals.add(node.error(unknown_name_message(what, written, known)))
            elif name in found:
                refusals.add(node.error(f"The {what} {name} is given twice."))
            else:
                found[name] = node
        if errors is None:
            refusals.raise_any()
        return found

    def fields(
        self, *optional: str, required: Iterable[str] = (), errors: ErrorCollector | None = None
    ) -> dict[str, "Node"]:
        """Return the entries that have a value, and refuse every unknown or missing one. `errors` is as for `named`."""
        refusals = ErrorCollector() if errors is None else errors
        known = [*required, *optional]
        named = self.named(known, errors=refusals)
        found = {name: node for name, node in named.items() if not (node.is_blank or node.is_null)}
        for name in required:
            if name not in found and not self.misspells(name, known):
                refusals.add(self.refuse(f"{name!r} is missing."))
        if errors is None:
            refusals.raise_any()
        return found

    def misspells(self, name: str, known: Collection[str]) -> bool:
        """Tell whether an unknown key was probably meant to be `name`, which is then not worth an error of its own."""
        unknown = [written for written in self.entries() if match_name(written, known) is None]
        return any(closest_spelling(written, known) == name for written in unknown)

    def place(self) -> Path:
        """Return the path that this node names, relative to the folder of its own file."""
        return self.file.parent / Path(self.text().replace("\\", "/")).expanduser()

    def path(self) -> Path:
        """Return the file at `place`, which must exist."""
        path = self.place()
        if not path.is_file():
            raise self.refuse(f"there is no file {path}.")
        return path
