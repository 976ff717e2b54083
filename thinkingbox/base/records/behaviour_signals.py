"""A summary of how an agent worked in a trial.

It is stored beside the verdict, so that a report reads no transcript.
"""

from dataclasses import dataclass
from typing import Literal, get_args

FailureSignature = Literal["tool_use", "no_write", "wrong_state", "incomplete_resolution"]
FAILURE_SIGNATURES: tuple[FailureSignature, ...] = get_args(FailureSignature)


@dataclass(frozen=True, slots=True)
class Signals:
    steps: int = 0
    """The number of calls and messages, as `--max-steps` counts them."""
    user_steps: int | None = None
    """The number of actions that the user took with their own tools, or None if they have no tools."""
    wrote: bool = False
    tool_errors: int = 0
    ended_on_error: bool = False
    """Whether the last call, other than ending the chat, returned an error."""
    stuck: bool = False
    """Whether the agent gave up, after an error, on a tool that the reference solution still had to call."""
    matched: int = 0
    """How many of the reference solution's calls the agent made."""
    missed: int = 0
    """How many of the reference solution's calls the agent did not make."""
    followed_correction: bool | None = None
    """Whether the agent used a detail that the user corrected.

    None if there was no correction, or the writes do not show.
    """
