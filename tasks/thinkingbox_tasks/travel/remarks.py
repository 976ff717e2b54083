"""The wordings of travel's remarks, and how the procedure reads them.

Each topic has wordings that bring in its rule, and harmless ones that look alike. `{about}` is a
traveler's name, an amount, a voucher or the extras concerned.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from thinkingbox_tasks.shared.remarks import Remark, find_remarks

Topic = Literal[
    "cannot_walk", "no_passport", "split_trip", "gave_voucher", "miles_elsewhere",
    "paid_compensation", "paid_wait", "paid_taxes", "paid_rooms", "paid_places",
]  # fmt: skip


@dataclass(frozen=True)
class FoundRemark:
    """A remark that was read in some text."""

    topic: Topic
    applies: bool
    """Whether it brings in its topic's rule, or is one of the harmless look-alikes."""
    about: str
    booking_id: str | None


APPLICABLE: dict[Topic, Remark] = {
    "cannot_walk": Remark(
        said=(
            "It's been quite a month, with {about} in plaster to the knee and unable to walk more than a few steps "
            "until long after the trip.",
            "Sorry if I'm slow, I'm fetching and carrying for {about}, whose hip is so bad now that crossing a room "
            "is the limit.",
            "I do all the errands these days, since {about} can't get further than the front gate on foot any more.",
        ),
        noted=(
            "Asked about the baggage allowance, as {about} can no longer walk more than a few yards and they will "
            "pack light. Gave it.",
            "Wanted the confirmation sent again; it went astray while {about} was having a knee rebuilt (no walking "
            "beyond a few steps until well after the trip). Sent.",
        ),
    ),
    "no_passport": Remark(
        said=(
            "What a week: {about} left a bag on the train, keys, passport and all, and it's gone for good.",
            "To top it all, our puppy has chewed {about}'s passport to shreds.",
        ),
        noted=(
            "Asked for a copy of the invoice for their home insurer, after a burglary in which {about} lost a laptop "
            "and passport. Sent.",
            "Asked for the confirmation again: their papers were destroyed by a burst pipe, along with {about}'s "
            "passport. Sent.",
        ),
    ),
    "split_trip": Remark(
        said=(
            "You were so helpful when I bought the {about} for this trip from you, a few days before I settled on flights.",
            "I've had two confirmations from you for this trip, the first just for the {about}, so my inbox is a muddle.",
        ),
        noted=(
            "Asked why there are two card entries for this trip. Explained that we sold the {about} first, under "
            "another reference.",
            "Wanted one invoice for this trip and its {about}, which we sold earlier on a separate booking. Not possible.",
        ),
    ),
    "gave_voucher": Remark(
        said=(
            "I'm just back from my niece's wedding; my present to her was your {about} voucher, and she was thrilled.",
            "Your vouchers are popular, by the way: a neighbor bought my {about} one off me last week.",
        ),
        noted=(
            "Asked for a printable copy of {about}, which they have given to a godson for his graduation. Sent.",
            "Asked whether the code of {about} works on our website, for the colleague they have sold it to. It does.",
        ),
    ),
    "miles_elsewhere": Remark(
        noted=(
            "Asked for the ticket number of this flight. Rang back to say that the airline has now credited it to "
            "their frequent flyer account there.",
            "Wanted a copy of the boarding pass for lounge status with the airline, whose own program has credited "
            "this flight. Sent.",
        ),
    ),
    "paid_compensation": Remark(
        said=(
            "All we've had from the airline is an apology and {about} in cash as compensation, which felt like an insult.",
            "The gate staff were kind, and paid me {about} of compensation on the spot, but it has been a miserable "
            "business.",
        ),
        noted=(
            "Wanted the airline's address, to complain that the {about} it paid them as compensation for this flight "
            "is too little. Gave it.",
        ),
    ),
    "paid_wait": Remark(
        said=(
            "The airline's desk handed me {about} in cash toward the costs of the wait, and you can imagine how far "
            "that goes.",
            "I queued an hour at the airline's counter and came away with {about} in cash for food during the wait.",
        ),
        noted=(
            "Asked how to upload receipts. Grumbled that the {about} which the airline paid them toward the costs of "
            "the wait did not last. Explained.",
        ),
    ),
    "paid_taxes": Remark(
        noted=(
            "Asked about an entry of {about} on their statement. It is the airline paying back part of this booking's "
            "taxes directly.",
            "Wanted a receipt for the {about} of this booking's taxes that the airline has repaid them itself. Told "
            "them to ask the airline.",
        ),
    ),
    "paid_rooms": Remark(
        said=(
            "The hotel manager was decent when I rang, and has already sent me {about} of the room price back himself.",
            "I can't fault the hotel's manners: they wired me {about} of what the rooms cost as soon as we spoke.",
        ),
        noted=(
            "Asked about an entry of {about} on their statement. It is the hotel paying back part of the room price "
            "directly.",
        ),
    ),
    "paid_places": Remark(
        said=("The coach firm, bless them, has already sent me {about} for the places we're giving up now.",),
        noted=(
            "Expects to give up more places soon, and the coach firm has already paid them {about} for those. Asked "
            "for a rooming list. Sent.",
        ),
    ),
}  # fmt: skip

_BAGGAGE = (
    "Wanted a receipt for the {about} that the airline paid them for a broken suitcase. Told them to ask the airline."
)
HARMLESS: dict[Topic, Remark] = {
    "cannot_walk": Remark(
        said=(
            "It's been quite a year, with {about} in plaster to the knee, but that's all healed and we're back to "
            "long hikes.",
            "Sorry if I'm slow, I'm fetching and carrying for {about}, who has sprained a wrist but still runs every "
            "morning.",
        ),
        noted=(
            "Asked about the baggage allowance, as {about} walks for miles again since the knee operation and wants "
            "to take boots. Gave it.",
        ),
    ),
    "no_passport": Remark(
        said=(
            "What a week: {about} left a bag on the train, keys, passport and all, but we got everything back the "
            "same day.",
            "To top it all, our puppy has chewed {about}'s library card to shreds.",
        ),
        noted=(
            "Asked for a copy of the invoice for their home insurer, after a burglary in which {about} lost a laptop. "
            "Passports are safe. Sent.",
        ),
    ),
    "split_trip": Remark(
        said=(
            "I've had two confirmations for this trip, yours and one from a local firm for a {about}, so my inbox is "
            "a muddle.",
        ),
        noted=("Wanted one invoice for this trip and a {about} that they bought from a local firm. Not possible.",),
    ),
    "gave_voucher": Remark(
        said=(
            "I'm just back from my niece's wedding; I nearly gave her your {about} voucher, but bought a teapot instead.",
            "Your vouchers are popular, by the way: a neighbor wanted to buy my {about} one, and I said no.",
        ),
        noted=("Asked whether {about} could be given to a godson. It can, but they decided to keep it.",),
    ),
    "miles_elsewhere": Remark(
        noted=(
            "Asked for the ticket number of this flight. Rang back to say that the airline refused to credit it to "
            "its own program.",
        ),
    ),
    "paid_compensation": Remark(
        said=("All we've had from the airline is an apology and an offer of {about}, which I turned down.",),
        noted=(_BAGGAGE,),
    ),
    "paid_wait": Remark(
        said=("The airline's desk talked of {about} in cash toward the costs of the wait, then said we couldn't have it.",),
        noted=(_BAGGAGE,),
    ),
    "paid_taxes": Remark(
        noted=(
            "Asked about an entry of {about} on their statement. It is an airport car park, and nothing to do with "
            "us.",
        ),
    ),
    "paid_rooms": Remark(
        said=(
            "The hotel manager was decent when I rang, and offered me {about} back himself, but I said I'd go through "
            "you.",
        ),
        noted=("Asked about an entry of {about} on their statement. It is a luggage shop, and nothing to do with us.",),
    ),
    "paid_places": Remark(
        said=("The coach firm offered me {about} for the places we're giving up, but I said I'd go through you.",),
        noted=("Asked for a rooming list, and whether {about} is a fair tip for the coach driver. Sent the list.",),
    ),
}  # fmt: skip


def remarks_in(text: str, booking_id: str | None) -> Iterator[FoundRemark]:
    """Yield the remarks in a text. `booking_id` is the booking that "this trip" means there."""
    for applies, table in ((True, APPLICABLE), (False, HARMLESS)):
        for topic, values in find_remarks(table, text):
            yield FoundRemark(topic, applies, values.get("about", ""), booking_id)
