"""A file's content, with every value still the text that was written, and the place where it stands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from thinkingbox.base.errors import InputError, unknown


def loosely(name: str) -> str:
    """`Order ID`, `order-id` and `order_id` are one name. `B-` and `B+` are not."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", name.casefold().strip())


def spelling_of(name: str, known: Iterable[str]) -> str | None:
    alike = [option for option in known if loosely(option) == loosely(name)]
    return name if name in alike else alike[0] if len(alike) == 1 else None


@dataclass(frozen=True)
class Node:
    """The type comes from the column or argument that a value is for. So YAML's `no` and `01234` stay text in a text column."""

    value: "str | list[Node] | dict[str, Node]"
    file: Path
    line: int
    name: str = ""
    """The key or heading that it stands under."""
    quoted: bool = False
    """It is text, whatever it looks like."""
    in_sheet: bool = False

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.file}, line {self.line}: {cause}")

    def refuse(self, cause: str) -> InputError:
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
        """One value stands for a list of one."""
        return self.value if isinstance(self.value, list) else [] if self.is_blank or self.is_null else [self]

    def entries(self) -> dict[str, "Node"]:
        if self.is_blank or self.is_null:
            return {}
        if not isinstance(self.value, dict):
            raise self.refuse("this must be names with their values, as in `name: value`.")
        return self.value

    def named(self, known: Iterable[str], what: str = "key") -> dict[str, "Node"]:
        """Its entries, under their right spellings."""
        known, found = list(known), dict[str, Node]()
        for written, node in self.entries().items():
            if (name := spelling_of(written, known)) is None:
                raise node.error(unknown(what, written, known))
            if name in found:
                raise node.error(f"The {what} {name} is given twice.")
            found[name] = node
        return found

    def fields(self, *optional: str, required: Iterable[str] = ()) -> dict[str, "Node"]:
        """Its entries that have a value."""
        named = self.named([*required, *optional])
        found = {name: node for name, node in named.items() if not (node.is_blank or node.is_null)}
        for name in required:
            if name not in found:
                raise self.refuse(f"{name!r} is missing.")
        return found

    def path(self) -> Path:
        """A file that it names, from its own file's folder."""
        path = self.file.parent / Path(self.text().replace("\\", "/")).expanduser()
        if not path.is_file():
            raise self.refuse(f"there is no file {path}.")
        return path
