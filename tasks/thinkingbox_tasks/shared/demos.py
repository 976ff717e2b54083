"""The wording that the demonstrations of every English help desk share."""

QUESTIONS = {
    "email": "[your email address|the email address we have for you|the email address on your record]",
    "support_code": "[your six-digit support code|your support code|the six-digit support code]",
}

ACTIONS = {
    "create_ticket": "[logged|recorded|noted] [this|your request] under ticket {row:id}",
    "update_ticket": "[updated|added this to] [ticket|your existing ticket,] {row:id}",
    "refer_to_team": "[passed|referred] {subject_id} to our {team} team",
    "send_notice template=password_reset": "[emailed|sent] [a password reset link|instructions for resetting the password]",
}

NOTES = {"create_ticket": "note", "update_ticket": "note"}

READ_FIRST = {"Tickets": ["create_ticket", "update_ticket"]}

REFUSED = {"unverified": "[that support code doesn't match our records|I couldn't verify you with that code]"}

REWORDINGS = {
    "I have recorded this as: awaiting customer.": "[The next step is yours.|For now, we need to hear back from you.]",
    "I have recorded this as: .*": "",
    "I'm sorry, that code doesn't match.*": "",
    "Your request has not been carried out, because.*": (
        "[Nothing has been changed.|Your request hasn't been carried out.] "
        "[Please get back in touch once you have the right code.|If you find the right code, we can pick this up again.|"
        "We can go ahead as soon as you can be verified.]"
    ),
    "I have passed this to another team.*": (
        "[The team I've referred this to has the next move, and I can't promise what they'll decide.|"
        "It's now up to the team I've passed it to, so I can't say yet what the outcome will be.|"
        "We now wait for that team's decision, which I can't guarantee.]"
    ),
    "The carrier has to answer next.*": (
        "[We're now waiting on the carrier, and I can't promise what they'll find.|"
        "The next move is the carrier's, so I can't guarantee the result yet.]"
    ),
    "The supplier has not confirmed.*": (
        "[The supplier still has to confirm [part of this|some of it], so it isn't guaranteed yet.|"
        "We're waiting for the supplier's confirmation, and I can't promise it.]"
    ),
    "The dispute is open.*": (
        "[The dispute hasn't been decided yet, and I can't promise how it will end.|"
        "We now wait for the dispute to be decided, and the outcome isn't guaranteed.]"
    ),
    "We have asked the other bank.*": (
        "[It's now with the other bank, and I can't promise that the money will come back.|"
        "The other bank has to answer next, so getting the money back isn't guaranteed.]"
    ),
    "This is waiting for approval.*": (
        "[It's now waiting for approval, and isn't granted until that comes.|"
        "The next step is the approval, which I can't promise.]"
    ),
    "The next step is for the goods.*": (
        "[The next step is for the goods to come back to us.|We now wait for the goods to come back.|"
        "What remains is to get the goods back to us.]"
    ),
}
