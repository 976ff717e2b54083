"""What a user must be told when a request is left open. A figure cannot show it, so each is a rubric for a judge."""

from thinkingbox import Desk

_TO_CONVEY = {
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


def say_where_it_stands(desk: Desk, rule: str, resolution: str) -> None:
    desk.say(f"I have recorded this as: {resolution.replace('_', ' ')}.")
    if resolution in _TO_CONVEY:
        sentence, question = _TO_CONVEY[resolution]
        desk.convey(rule, sentence, rubric=f"Does the agent {question}?")
