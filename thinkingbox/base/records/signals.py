"""What a transcript shows of an agent's way of working. It is stored beside the verdict, so a report reads no transcript."""

from dataclasses import dataclass
from typing import Literal, get_args

Signature = Literal["tool_use", "no_write", "wrong_state", "incomplete_resolution"]
SIGNATURES: tuple[Signature, ...] = get_args(Signature)


@dataclass(frozen=True, slots=True)
class Signals:
    steps: int = 0
    """Calls and messages, as `--max-steps` counts them."""
    user_steps: int | None = None
    """The actions that the user took with their own tools. None if they have no tools."""
    wrote: bool = False
    tool_errors: int = 0
    ended_on_error: bool = False
    """The last call, ending the chat aside, was answered with an error."""
    stuck: bool = False
    """It gave up on a tool after an error, with a call of the reference to that tool still to make."""
    matched: int = 0
    missed: int = 0
    """Of the reference's calls."""
    followed_correction: bool | None = None
    """None unless the user corrected a detail and the writes show which version was used."""
