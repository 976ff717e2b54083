"""Converts what a store holds in a cell to the JSON data that is graded."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from thinkingbox.base.cell_values import json_in_text, plain_scalar
from thinkingbox.base.parsing.times import read_duration, read_time
from thinkingbox.base.records.serialization import sanitize_json

_READERS: dict[str, Callable[[str], object]] = {
    "decimal": Decimal,
    "time": read_time,
    "duration": read_duration,
    "json": json_in_text,
    "hex-uuid": UUID,
}


def plain_cell(cell: Any, form: str = "") -> Any:
    """Return a cell as JSON data. Text in a column of a known format is read first, so that its spelling is not graded.

    Text that does not fit the format stays as it is. An agent may have written it, and its trial should just fail.
    """
    if form in _READERS and isinstance(cell, str):
        with suppress(ValueError, ArithmeticError):
            value = _READERS[form](cell.strip())
            cell = cell if value is None else value
    match cell:
        case Enum():
            return plain_cell(cell.value)
        case None | str() | int() | float():
            return sanitize_json(cell)
        case bytes() | bytearray() | memoryview():
            return f"{len(cell)} bytes, SHA-256 {hashlib.sha256(cell).hexdigest()[:16]}"
        case Mapping():
            return {str(name): plain_cell(item) for name, item in cell.items()}
        case list() | tuple():
            return [plain_cell(item) for item in cell]
        case set() | frozenset():
            return sorted(map(plain_cell, cell), key=str)
    return plain_scalar(cell)
