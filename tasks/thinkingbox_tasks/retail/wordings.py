"""What customers say in passing and colleagues write down. Harmless lines share the topics of those that count."""

SAID = {
    "moved": (
        "Forgive any typos, I'm surrounded by boxes: we've just moved to {new_home}.",
        "I'd have written sooner, but we only got the internet going here at {new_home} today, after the move.",
        "It's been quite a week, what with handing back the old keys and settling in at {new_home}.",
    ),
    "no_printer": (
        "I'm doing this from my phone, as I got rid of the computer and the printer last year.",
        "It's one of those weeks: the car needs tires and our only printer has died for good.",
        "I had to copy everything out by hand, since I don't own a printer.",
    ),
    "gift_cards_gone": (
        "I'm having a big clear-out; all my spent gift cards and old receipts went off with the trash on Monday.",
        "I don't have much paperwork to hand, as I shred receipts and gift cards as soon as they're used up.",
        "I keep nothing, I'm afraid: every gift card I've spent with you went straight in the trash.",
    ),
    "business_item": (
        "I'm between clients at my salon, which is what I bought the {business_item} for, so I may be slow to answer.",
        "Excuse the rush, I'm about to open up my café, which is what the {business_item} was bought for.",
        "I've been run off my feet with the guest house I run (I ordered the {business_item} for the paying guests).",
    ),
}
SAID_OF_ANOTHER_HOME = (
    "Forgive any typos, I'm worn out from helping my mother move to {street}.",
    "I'd have written sooner, but I spent the week helping my son settle in at {street}.",
)
SAID_IDLY = {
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
    "business_item": (
        "I'm between clients at the salon where I work, so I may be slow to answer.",
        "Excuse the rush, I'm writing from a café and my train is due.",
        "I've been run off my feet with relatives staying; the place feels like a guest house.",
    ),
}

NOTED = {
    "moved": (
        "Asked how to stop the paper catalog, as the customer has moved to {street}. Showed them the setting.",
        "Could not sign in. Talked them through it. Chatted about the removal: the customer now lives at {street}.",
    ),
    "no_printer": (
        "Wanted a copy of a manual. Customer owns no printer, so I read out the page that they needed.",
        "Asked for a receipt for their records. Posted one, as the customer has nothing to print with.",
    ),
    "gift_cards_gone": (
        "Asked whether spent gift cards can be topped up. No matter, as they have thrown away all of theirs.",
        "Asked how long to keep receipts. Has shredded every receipt and spent gift card so far. Said that we keep copies.",
    ),
    "no_access": (
        "Asked about parking for vans. There is a bay, but their building lets no crews or tradespeople in on {weekday}s.",
        "Asked if our crews carry ID, which they do. Their landlord bars all crews from the building on {weekday}s.",
    ),
}
NOTED_AS_OVER = {
    "no_printer": "Asked where the manuals are online. Has bought a printer, and wants paper copies.",
    "no_access": "Asked about doorway widths. Mentioned that their building has a new landlord, who lets crews in every day.",
}
NOTED_IDLY = (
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
BY_PHONE = (
    "The website would not load for the customer, so I took this order by phone.",
    "Customer rang about sizes, and I took this order over the phone while they were on.",
)

ORDER_FOR_BUSINESS = (
    "Use the side door. The {item} is for the guest rooms of the inn that the customer runs.",
    "Ask at reception. The {item} is for the staff room of the customer's dental practice.",
    "Knock at the back, please. The {item} is for use in the café that the customer owns.",
)
ORDER_NO_ACCESS = (
    "Buzzer is by the gate. The building lets no crews or tradespeople in on {weekday}s.",
    "Third floor. The landlord bars all crews from the building on {weekday}s.",
)
ORDER_IDLE = (
    "Use the side door, next to the café.",
    "Opposite the dental practice.",
    "Buzzer is by the gate. The street is busy on market days.",
    "Knock at the back, please. The house is the one behind the hotel.",
)

PARCEL_GONE = (
    "Trace logged. The parcel reached the regional hub, where it was soaked in a leak and disposed of.",
    "Trace logged. The parcel was on a pallet that overturned at the depot, and was sent for scrap with the rest.",
    "Trace logged. The parcel was on a trailer that caught fire, and nothing of it was saved.",
)
PARCEL_COMING = (
    "Trace logged. The parcel reached the regional hub, where a leak has closed one bay; it is dry and will go on.",
    "Trace logged. The parcel was on a pallet that was misrouted at the depot, and is being sent on with the rest.",
    "Trace logged. The parcel was on a trailer that broke down, and has been moved to another.",
    "Trace logged. The depot is looking for the parcel, and will report back.",
)
