"""The base class that assembles an answer from the events of its stream. Each wire format has a subclass."""

from abc import ABC, abstractmethod
from typing import Any

from thinkingbox.base.records.serialization import Json

_TEXT_FIELDS = frozenset(
    {"content", "text", "refusal", "reasoning", "reasoning_content", "thinking", "summary", "arguments", "partial_json"}
)
"""The fields that hold what the model writes."""
_LABEL_FIELDS = frozenset(
    {"role", "type", "id", "name", "format", "channel", "phase", "signature", "thought_signature"}
)
"""The fields whose text arrives whole, and may be repeated."""


class TextPieces(list[str]):
    """A text that is still growing. Adding each piece to a string would take quadratic time."""


class Assembler(ABC):
    """Builds an answer from a stream's events. Unknown fields are kept."""

    def __init__(self) -> None:
        self.outputs = 0
        """The number of events with output from the model. Pings and changes of status do not count."""
        self.characters = 0
        self.is_mid_text = False
        """Whether the last output was part of a text, so that the model cannot be thinking in silence."""
        self.is_closed = False
        """Whether the stream's last event has arrived."""
        self.error: object = None
        """The content of an error event, if there was one."""

    @abstractmethod
    def add(self, event: Json) -> None: ...

    @property
    @abstractmethod
    def is_finished(self) -> bool:
        """Whether the server has said why the answer ended."""

    @property
    def has_unusual_ending(self) -> bool:
        """Whether the finish reason may be a failure of the model, which a later break in the stream must not undo."""
        return False

    @abstractmethod
    def answer(self) -> Json:
        """Return the answer so far. An unfinished answer is marked as cut at the output limit."""

    def _merge(self, whole: Json, delta: Json) -> None:
        """Add a delta to an object in place: append texts, merge objects and lists, and replace the rest."""
        for name, new in delta.items():
            old = whole.get(name)
            if new is None:
                whole.setdefault(name, None)
            elif isinstance(new, str):
                self._add_text(whole, name, new)
            elif isinstance(new, dict):
                whole[name] = old if isinstance(old, dict) else {}
                self._merge(whole[name], new)
            elif isinstance(new, list):
                self._add_parts(whole, name, new)
            else:
                whole[name] = new

    def _add_text(self, whole: Json, name: str, text: str) -> None:
        old = whole.get(name)
        if name in _LABEL_FIELDS:
            whole[name] = text or old or ""
        elif type(old) is list:  # Mistral sends its thinking as parts, and then its reply as plain text.
            self._add_parts(whole, name, [{"type": "text", "text": text}] if text else [])
        else:
            if not isinstance(old, TextPieces):
                old = whole[name] = TextPieces()
            if text and name in _TEXT_FIELDS:
                old.append(text)
                self.outputs += 1
                self.characters += len(text)
                self.is_mid_text = True
            elif text and old != [text]:  # An unknown field may be a label that every chunk repeats.
                old.append(text)

    def _add_parts(self, whole: Json, name: str, new: list[Any]) -> None:
        parts = whole.get(name)
        if isinstance(parts, TextPieces):
            if not new:
                return
            parts = whole[name] = [{"type": "text", "text": parts}] if parts else []
        elif not isinstance(parts, list):
            parts = whole[name] = []
        for part in new:
            if not isinstance(part, dict):
                parts.append(part)
                continue
            if not (parts and _continues(parts[-1], part)):
                parts.append({})
            self._merge(parts[-1], part)


def _continues(last: Any, part: Json) -> bool:
    """Return whether a part continues the last one.

    OpenRouter gives every block of reasoning the index 0, so a block also ends at its signature or at a new type.
    """
    if not isinstance(last, dict) or _TEXT_FIELDS.isdisjoint(last) or part.get("data"):
        return False
    if last.get("signature") and any(part.get(name) for name in _TEXT_FIELDS):
        return False
    pairs = [(last.get(name), part.get(name)) for name in ("type", "index", "id")]
    return all(old is None or new is None or old == new for old, new in pairs)


def join_pieces(value: Any) -> Any:
    """Return a copy in which each `TextPieces` is a string."""
    if isinstance(value, TextPieces):
        return "".join(value)
    if isinstance(value, dict):
        return {name: join_pieces(inner) for name, inner in value.items()}
    return [join_pieces(inner) for inner in value] if isinstance(value, list) else value


def update_fields(whole: Json, fields: Any) -> None:
    """Update an object with fields that were sent whole. A blank or a zero does not replace an earlier value."""
    if isinstance(fields, dict):
        for name, value in fields.items():
            if value or whole.get(name) is None:
                whole[name] = value
