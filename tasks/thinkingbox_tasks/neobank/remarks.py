"""The remarks that a customer makes in passing, in this chat or to a colleague who noted them on a ticket."""

from typing import Literal

from thinkingbox_tasks.shared.remarks import Remark

Meaning = Literal["job_lost", "job_found", "bereaved", "tablet_gone", "tablet_found", "tablet_kept", "small_talk"]

TABLET = "Halcyon Tablet"

REMARKS: dict[Meaning, Remark] = {
    "job_lost": Remark(
        said=(
            "I finally have time for chores like this, since the warehouse let me go on {news_on:day}.",
            "Reply whenever you like: I've been home all day since they laid me off on {news_on:day}.",
            "I'm typing this between job applications, as my firm folded on {news_on:day} and took my job with it.",
        ),
        noted=(
            "Said the member was laid off this week, so any hour suits for a call.",
            "The work number can come off our list, as the plant has closed and the member's job went with it.",
        ),
    ),
    "bereaved": Remark(
        said=(
            "I'd have written sooner, but my sister died on {news_on:day} and the mail has piled up.",
            "Forgive any typos, I've been at my brother's place, clearing it out since we lost him on {news_on:day}.",
            "I'm only now catching up on things after my sister's funeral on {news_on:day}.",
        ),
        noted=(
            "Kept it short, as the member's brother died at the weekend.",
            "Said the member is away this week for their sister's funeral.",
        ),
    ),
    "tablet_gone": Remark(
        said=(
            "Excuse the typos, I'm stuck with this tiny screen since I left my tablet on a train on {news_on:day}.",
            "I'm slow on a phone keyboard, sorry. I sold my tablet at a yard sale on {news_on:day} and I miss it.",
            "Bear with me, I used to do all this on my tablet, until it vanished from a cafe table on {news_on:day}.",
        ),
        noted=(
            "Said the member is using the phone now, having left the tablet in a taxi this morning.",
            "Could not follow along on the member's tablet, which was taken from a gym locker today.",
        ),
    ),
    "tablet_kept": Remark(
        said=(
            "Excuse the typos, I cracked my tablet's screen on {news_on:day} and I'm still squinting at it.",
            "I'm slow on a phone keyboard, sorry. My tablet has sat in my desk drawer since {news_on:day}.",
        ),
    ),
    "small_talk": Remark(
        said=(
            "I finally have time for chores like this, since my night classes ended on {news_on:day}.",
            "It's noisy here, sorry: my cousin has been on my couch since he was laid off on {news_on:day}.",
            "I'd have written sooner, but our old cat died on {news_on:day} and the mail has piled up.",
            "I'm only now catching up on things after my niece's wedding on {news_on:day}.",
            "I'm typing this between errands for my neighbor, whose firm folded on {news_on:day} and took her job with it.",
            "I've been feeding my neighbor's dog since she left for her uncle's funeral on {news_on:day}, so I may step away.",
        ),
        noted=(
            "Said the member is away this week for their nephew's graduation.",
            "Evenings suit best for a call, as the member does the school run by day.",
            "Said the new app is hard to read on a small screen.",
            "Kept it short, as the member was about to board a train.",
        ),
    ),
    "job_found": Remark(
        noted=(
            "Evenings suit best from now on, as the member has started a new job.",
            "Kept it short, as the member is back in work and was due on shift.",
        ),
    ),
    "tablet_found": Remark(
        noted=(
            "Said the member's tablet was handed in and is back at home.",
            "Followed along on the member's tablet, which has turned up again.",
        ),
    ),
}

OWN_CALLS = ("Call from the member.", "The member wrote in.", "Chat with the member.")
"""How a ticket's notes begin when the customer was the source. What anybody else said does not count."""
OTHERS_CALLS = ("Call from the member's neighbor.", "A friend of the member wrote in.")
QUESTIONS = (
    "Asked where to find the routing number; explained.",
    "Asked how to download a statement; explained.",
    "Asked about our holiday hours; answered.",
    "Asked whether checks can be paid in by photo; answered.",
)
