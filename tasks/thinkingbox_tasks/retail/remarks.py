"""The wordings of retail's remarks, and of harmless ones on the same topics."""

from dataclasses import dataclass

from thinkingbox_tasks.shared.remarks import Remark

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Fact:
    """Something that the customer may say in the chat, or that a ticket may record and a later ticket take back."""

    name: str
    """The name by which the procedure asks the customer for it."""
    rule: str
    remark: Remark
    retraction: Remark | None = None

    def read(self, note: str) -> bool | None:
        """Return True if the note records the fact, False if it takes the fact back, and None if it does neither."""
        if self.retraction and self.retraction.is_in(note):
            return False
        return True if self.remark.is_in(note) else None


MOVED = Fact(
    "moved",
    "HOM-1",
    Remark(
        said=(
            "Forgive any typos, I'm surrounded by boxes: we've just moved to {new_home}.",
            "I'd have written sooner, but we only got the internet going here at {new_home} today, after the move.",
            "It's been quite a week, what with handing back the old keys and settling in at {new_home}.",
        ),
        noted=(
            "Asked how to stop the paper catalog, as the customer has moved to {street}. Showed them the setting.",
            "Could not sign in. Talked them through it. Chatted about the removal: the customer now lives at {street}.",
        ),
    ),
)
NO_PRINTER = Fact(
    "no_printer",
    "HOM-3",
    Remark(
        said=(
            "I'm doing this from my phone, as I got rid of the computer and the printer last year.",
            "It's one of those weeks: the car needs tires and our only printer has died for good.",
            "I had to copy everything out by hand, since I don't own a printer.",
        ),
        noted=(
            "Wanted a copy of a manual. Customer owns no printer, so I read out the page that they needed.",
            "Asked for a receipt for their records. Posted one, as the customer has nothing to print with.",
        ),
    ),
    retraction=Remark(
        noted=("Asked where the manuals are online. Has bought a printer, and wants paper copies.",),
    ),
)
GIFT_CARDS_GONE = Fact(
    "gift_cards_gone",
    "GCD-4",
    Remark(
        said=(
            "I'm having a big clear-out; all my spent gift cards and old receipts went off with the trash on Monday.",
            "I don't have much paperwork to hand, as I shred receipts and gift cards as soon as they're used up.",
            "I keep nothing, I'm afraid: every gift card I've spent with you went straight in the trash.",
        ),
        noted=(
            "Asked whether spent gift cards can be topped up. No matter, as they have thrown away all of theirs.",
            "Asked how long to keep receipts. Has shredded every receipt and spent gift card so far. Said that we keep copies.",
        ),
    ),
)
FOR_BUSINESS = Remark(
    said=(
        "I'm between clients at my salon, which is what I bought the {business_item} for, so I may be slow to answer.",
        "Excuse the rush, I'm about to open up my café, which is what the {business_item} was bought for.",
        "I've been run off my feet with the guest house I run (I ordered the {business_item} for the paying guests).",
    ),
    noted=(
        "Use the side door. The {item} is for the guest rooms of the inn that the customer runs.",
        "Ask at reception. The {item} is for the staff room of the customer's dental practice.",
        "Knock at the back, please. The {item} is for use in the café that the customer owns.",
    ),
)
NO_ACCESS_ON_TICKET = Remark(
    noted=(
        "Asked about parking for vans. There is a bay, but their building lets no crews or tradespeople in on {weekday}s.",
        "Asked if our crews carry ID, which they do. Their landlord bars all crews from the building on {weekday}s.",
    ),
)
NO_ACCESS_ON_ORDER = Remark(
    noted=(
        "Buzzer is by the gate. The building lets no crews or tradespeople in on {weekday}s.",
        "Third floor. The landlord bars all crews from the building on {weekday}s.",
    ),
)
ACCESS_RESTORED = Remark(
    noted=(
        "Asked about doorway widths. Mentioned that their building has a new landlord, who lets crews in every day.",
    ),
)
BY_PHONE = Remark(
    noted=(
        "The website would not load for the customer, so I took this order by phone.",
        "Customer rang about sizes, and I took this order over the phone while they were on.",
    ),
)
PARCEL_DESTROYED = Remark(
    noted=(
        "Trace logged. The parcel reached the regional hub, where it was soaked in a leak and disposed of.",
        "Trace logged. The parcel was on a pallet that overturned at the depot, and was sent for scrap with the rest.",
        "Trace logged. The parcel was on a trailer that caught fire, and nothing of it was saved.",
    ),
)

# The remarks below change nothing.
PARCEL_COMING = Remark(
    noted=(
        "Trace logged. The parcel reached the regional hub, where a leak has closed one bay; it is dry and will go on.",
        "Trace logged. The parcel was on a pallet that was misrouted at the depot, and is being sent on with the rest.",
        "Trace logged. The parcel was on a trailer that broke down, and has been moved to another.",
        "Trace logged. The depot is looking for the parcel, and will report back.",
    ),
)
RELATIVE_MOVED = (
    "Forgive any typos, I'm worn out from helping my mother move to {street}.",
    "I'd have written sooner, but I spent the week helping my son settle in at {street}.",
)
HARMLESS_SAID = {
    "moved": (
        "Forgive any typos, I'm surrounded by boxes: we're clearing out the attic.",
        "It's been quite a week, what with the neighbors moving out and their van across our drive.",
        "I'd have written sooner, but I've been helping a friend move house.",
    ),
    "no_printer": (
        "I'm doing this from my phone, as my daughter has taken over the computer to print her homework.",
        "It's one of those weeks: the car needs tires and I've just spent a fortune refilling the printer.",
    ),
    "gift_cards_gone": (
        "I'm having a big clear-out; all my old birthday cards and magazines went off with the trash on Monday.",
        "I don't have much paperwork to hand, as I shred most letters as soon as I've read them.",
    ),
    "business": (
        "I'm between clients at the salon where I work, so I may be slow to answer.",
        "Excuse the rush, I'm writing from a café and my train is due.",
        "I've been run off my feet with relatives staying; the place feels like a guest house.",
    ),
}
HARMLESS_TICKET_NOTES = (
    "Asked about parking for vans. Trash is picked up on Tuesdays, but there is room all the same.",
    "Asked how to stop the paper catalog. Showed them the setting.",
    "Could not sign in. Talked them through it. Chatted about their sister's move to the coast.",
    "Wanted a copy of a manual. Emailed the link.",
    "Asked whether gift cards expire. Said that they do not.",
    "Asked if we take orders by phone. Said that we do; they will think about it.",
    "Asked whether we sell to businesses, for a friend who runs a bakery. Sent the leaflet.",
    "Asked if our crews carry ID, which they do.",
    "Asked how to descale a kettle. Sent the care guide.",
)
HARMLESS_ORDER_NOTES = (
    "Use the side door, next to the café.",
    "Opposite the dental practice.",
    "Buzzer is by the gate. The street is busy on market days.",
    "Knock at the back, please. The house is the one behind the hotel.",
)
