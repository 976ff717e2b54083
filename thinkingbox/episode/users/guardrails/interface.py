"""The interface of a guardrail, and the objection with which it blocks a model user's message or action."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Objection:
    """A reason to block something that a model user wrote or did."""

    fault: str
    """The rest of the sentence "The user model ...", for the trial's error."""
    advice: str
    """The rest of the sentence "That was not sent, because ...", for the model."""
    is_certain: bool = True
    """Whether the fault is certain, and so may end the attempt as a harness error.

    An attempt that ends in an error is retried, so a false alarm could erase an agent's failure. After an
    uncertain objection, the model is asked again once and its second answer stands.
    """


class Guardrail:
    """The minimal guardrail, which blocks only empty messages. An external suite's user follows that suite's rules."""

    def check_message(self, message: str) -> Objection | None:
        return None if message else Objection("wrote nothing", "it is empty")

    def check_call(self, tool: str, arguments: str) -> Objection | None:
        return None
