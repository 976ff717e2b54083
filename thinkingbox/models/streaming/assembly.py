"""What the three wire formats share in putting an answer together from the events of its stream."""

from abc import ABC, abstractmethod
from typing import Any

from thinkingbox.base.records.serialization import Json

TEXTS = frozenset(
    {"content", "text", "refusal", "reasoning", "reasoning_content", "thinking", "summary", "arguments", "partial_json"}
)
"""The fields that hold what the model writes."""
_LABELS = frozenset({"role", "type", "id", "name", "format", "channel", "phase", "signature", "thought_signature"})
"""The fields whose text comes whole, and may come again."""


class Pieces(list[str]):
    """A text that is still growing. To add each piece to a string would take quadratic time."""


class Assembly(ABC):
    """An answer in the making. Fields that it does not know are kept."""

    def __init__(self) -> None:
        self.outputs = 0
        """How many events have held the model's own work. Pings and changes of status hold none."""
        self.characters = 0
        self.is_mid_text = False
        """The last output was a piece of a text, so the model is not thinking in silence."""
        self.is_closed = False
        """The stream's last event has come."""
        self.error: object = None
        """What an error event held."""

    @abstractmethod
    def add(self, event: Json) -> None: ...

    @property
    @abstractmethod
    def is_finished(self) -> bool:
        """The server has said why the answer ended."""

    @property
    def has_unusual_ending(self) -> bool:
        """The answer has ended for a reason that may be the model's fault, so a break after that must not undo it."""
        return False

    @abstractmethod
    def answer(self) -> Json:
        """Return the answer so far. One that is not finished is marked as cut at the output limit."""

    def _merge(self, whole: Json, delta: Json) -> None:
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
        if name in _LABELS:
            whole[name] = text or old or ""
        elif type(old) is list:  # Mistral sends its thinking as parts, and then its reply as plain text.
            self._add_parts(whole, name, [{"type": "text", "text": text}] if text else [])
        else:
            if not isinstance(old, Pieces):
                old = whole[name] = Pieces()
            if text and name in TEXTS:
                old.append(text)
                self.outputs += 1
                self.characters += len(text)
                self.is_mid_text = True
            elif text and old != [text]:  # An unknown field may be a label that every chunk repeats.
                old.append(text)

    def _add_parts(self, whole: Json, name: str, new: list[Any]) -> None:
        parts = whole.get(name)
        if isinstance(parts, Pieces):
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
    """OpenRouter gives every block of reasoning the index 0, so a block also ends at its signature or a new type."""
    if not isinstance(last, dict) or TEXTS.isdisjoint(last) or part.get("data"):
        return False
    if last.get("signature") and any(part.get(name) for name in TEXTS):
        return False
    pairs = [(last.get(name), part.get(name)) for name in ("type", "index", "id")]
    return all(old is None or new is None or old == new for old, new in pairs)


def joined(value: Any) -> Any:
    """Return a copy in which each growing text is a string."""
    if isinstance(value, Pieces):
        return "".join(value)
    if isinstance(value, dict):
        return {name: joined(inner) for name, inner in value.items()}
    return [joined(inner) for inner in value] if isinstance(value, list) else value


def update(whole: Json, fields: Any) -> None:
    """Take in fields that are sent whole. A blank or a zero does not replace what came before."""
    if isinstance(fields, dict):
        for name, value in fields.items():
            if value or whole.get(name) is None:
                whole[name] = value
