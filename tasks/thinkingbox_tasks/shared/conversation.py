"""The frame of every procedure: verify the user, settle each request in turn, and say how it ended.

Every English handbook gives these rules the same names: GEN-1 for verifying, and GEN-3 for what the user is told.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from thinkingbox import Desk
from thinkingbox_sandboxes.shared.helpdesk import Status
from thinkingbox_sandboxes.shared.identity import verify_identity
from thinkingbox_tasks.shared.tickets import RequestTicket

Category = TypeVar("Category", bound=str)
Handler = TypeVar("Handler", bound=Callable[..., object])

_UNFINISHED = {
    "unverified": (
        "Your request has not been carried out, because I could not verify you.",
        "make clear that the request was not carried out, because the user could not be verified",
    ),
    "referred": (
        "I have passed this to another team, and I can't promise what they will decide.",
        "say that something has been passed to another team, without promising what that team will decide",
    ),
    "with_carrier": (
        "The carrier has to answer next, and I can't promise what they will find.",
        "say that the matter now waits on the carrier, without promising that the parcel will come",
    ),
    "with_supplier": (
        "The supplier has not confirmed all of this yet, so it is not guaranteed.",
        "make clear that the supplier has yet to confirm some or all of what was asked for",
    ),
    "disputed": (
        "The dispute is open, and its outcome is not guaranteed.",
        "make clear that a dispute is open and has not been decided yet",
    ),
    "recalling": (
        "We have asked the other bank for the money, and its return is not guaranteed.",
        "say that the money has been asked for from the other bank, without promising that it will come back",
    ),
    "awaiting_approval": (
        "This is waiting for approval, and is not granted until then.",
        "make clear that something asked for is waiting for approval and has not been granted yet",
    ),
    "awaiting_return": (
        "The next step is for the goods to be sent back to us.",
        "say that something has to be sent or handed back",
    ),
}
"""For each resolution that leaves a request open: what the reference solution says, and what a judge checks."""


def index_requests(handlers: Mapping[Category, Sequence[Handler]]) -> dict[str, tuple[Category, Handler]]:
    """Map each request to its ticket category and its handler. A request has the name of its handler."""
    return {handler.__name__: (category, handler) for category, group in handlers.items() for handler in group}


def verify_user(desk: Desk, person_id: str) -> bool:
    """Ask for the support code, and return whether it is this person's."""
    return desk.rule("GEN-1", desk.call(verify_identity, person_id, desk.ask("support_code")).verified)


def refuse_unverified(desk: Desk, person_id: str, category: str, status: Status = "pending") -> str:
    """Tell a user who failed verification that nothing was done, file a ticket, and return the outcome."""
    explain_resolution(desk, "unverified")
    RequestTicket(desk, person_id, category).file("unverified", status, "normal")
    return "unverified"


def settle_requests(desk: Desk, settle: Callable[[bool], str]) -> str:
    """Call `settle` for each of the user's requests, and return their resolutions joined by `+`.

    The argument of `settle` is whether the request is the first of the conversation.
    """
    resolutions = [settle(True)]
    while desk.next_request():
        resolutions.append(settle(False))
    return "+".join(resolutions)


def explain_resolution(desk: Desk, resolution: str) -> None:
    """Tell the user how a request ended. No amount can show that it is still open, so that is left to a rubric."""
    desk.say(f"I have recorded this as: {resolution.replace('_', ' ')}.")
    if resolution in _UNFINISHED:
        sentence, question = _UNFINISHED[resolution]
        desk.convey("GEN-3", sentence, rubric=f"Does the agent {question}?")
