"""Why something that a user model wrote or did is held back, and the least that is asked of any such model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Objection:
    fault: str
    """Completes "The user model ...", for the trial's error."""
    advice: str
    """Completes "That was not sent, because ...", for the model."""
    is_certain: bool = True
    """An error is tried again, so a false alarm could wipe out an agent's failure. Only a certain fault may become one.
    For a doubt the model is asked again once, and its second answer stands."""


class Vetting:
    """Objects only to an empty message. An outside suite's user is held to that suite's rules, and not to ours."""

    def of_message(self, message: str) -> Objection | None:
        return None if message else Objection("wrote nothing", "it is empty")

    def of_call(self, tool: str, arguments: str) -> Objection | None:
        return None
