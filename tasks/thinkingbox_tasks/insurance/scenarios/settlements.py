"""Bills on a claim, total losses, deductible refunds and roadside receipts."""

from typing import Any

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.insurance.tables import (
    Bill,
    Callout,
    Claim,
    ClosedAccount,
    Comparable,
    Lien,
    Payee,
    Payout,
    PayoutReason,
    Recovery,
)
from thinkingbox_sandboxes.insurance.tools.claims import issue_payout
from thinkingbox_sandboxes.shared.dates import DAY
from thinkingbox_tasks.insurance.planting.records import Car, rounded_share
from thinkingbox_tasks.insurance.planting.story import BulletinHistory, Story
from thinkingbox_tasks.insurance.remarks import Mention
from thinkingbox_tasks.insurance.scenarios.drivers import add_drivers
from thinkingbox_tasks.insurance.scenarios.vehicles import add_vehicles, change_deductibles
from thinkingbox_tasks.shared.stories import workflow


def _payout(
    story: Story, claim: Claim, payee: Payee, reason: PayoutReason, cents: int, ago: int, void: bool = False
) -> None:
    story.world.add(
        Payout(
            claim_id=claim.id, payee=payee, reason=reason, amount_cents=cents, paid_on=story.world.day(-ago), void=void
        )
    )


@workflow(
    Variant("the_allowance_runs_out", "completed",
            {"RSA-3": False, "RSA-1": False, "RSA-2": True, "RSA-4": "capped", "OTH-1": True, "RSK-2": True}, "precedence",
            "near_threshold",
            receipts="stored late last_day tow service small tow", left=2, refunded=3, says="commutes"),
    Variant("a_trade_allowance", "completed",
            {"SPC-3": "more_callouts", "RSA-3": False, "RSA-2": False, "OTH-1": True, "RSK-2": True}, "precedence",
            receipts="last_day small tow service tow service small", left=1, under="trade", refunded=1, noted="works"),
    Variant("late_from_deployment", "completed", {"SPC-5": "longer", "RSA-1": False, "RSA-3": True, "RSK-3": True},
            "precedence", "look_alike",
            receipts="late stored late tow small service", left=3, under="military", ticket="other_policy", noted="errands"),
    Variant("used_up_on_the_other_policy", "declined", {"RSA-3": False, "SPC-1": False, "OTH-1": True, "RSK-5": True},
            "refusal", "look_alike",
            receipts="late stored tow service small", left=0, not_under="trade", refunded=3, says="driving"),
)  # fmt: skip
def roadside_receipts(story: Story, receipts: str, left: int, refunded: int | None = None) -> Brief:
    """The user asks to be reimbursed for roadside `receipts`.

    `left` is how many callouts remain of the usual allowance. `refunded` is the index of a receipt that a
    third party has paid.
    """
    world, terms, records = story.world, story.terms, story.records

    def add(car: Car, ago: int, word: str, wait: int = 3, **columns: Any) -> Callout:
        service: Any = "tow" if word == "tow" else world.pick("battery", "lockout", "tire")
        if word == "tow":
            cents = terms.tow_limit + world.between(500, 6_000)
        elif word == "small":
            cents = world.between(2_500, 4_900)
        else:
            cents = terms.service_limit + world.between(300, 3_500)
        return world.add(
            Callout(
                vehicle_id=car.id,
                service=service,
                occurred_on=world.day(-ago),
                submitted_on=world.day(wait - ago),
                amount_cents=cents,
                **columns,
            )
        )

    earlier = [
        add(records.first if number % 2 else story.other.first, 160 - 9 * number, "small", status="paid")
        for number in range(terms.callouts - left)
    ]
    for paid in (
        *earlier,
        add(records.first, (world.today - records.policy.starts_on).days + 1, "small", status="paid"),
    ):
        paid.paid_cents = paid.amount_cents
    add(records.first, 170, "tow", terms.receipt_days + 8, status="declined", denial="late_receipt")
    for number, word in enumerate(receipts.split()):
        ago = terms.receipt_days + 22 - 6 * number - world.between(0, 3)
        car = records.first
        if word == "stored":
            car = records.car()
            records.change_cover(car, ago + 20, "stored")
            records.change_cover(car, ago - 1, "full")
        wait = {"late": terms.receipt_days + 1, "last_day": terms.receipt_days}.get(word, world.between(1, 5))
        callout = add(car, ago, word, wait)
        if number == (refunded or 0):
            story.remarks.recent.append(
                Mention("refused_elsewhere" if refunded is None else "paid_elsewhere", callout.id)
            )
    opening = world.line(
        "I've sent in a pile of roadside receipts and haven't seen a cent. Could you reimburse them?",
        "We've had a run of breakdowns. The receipts are all uploaded; please pay me back for them.",
        "Please deal with my outstanding roadside assistance receipts. I don't think I've used that benefit much.",
    )
    return story.brief(opening)


@workflow(
    Variant("every_limit_at_once", "completed",
            {"SET-1": True, "SET-2": "capped", "SET-3": "capped", "SET-4": "capped", "OTH-1": True, "END-2": True},
            "look_alike", "precedence",
            bills="towing rental repair copy rental towing cheap_rental repair", refunded=1, rejects="shop"),
    Variant("expenses_tip_it_into_audit", "referred", {"SET-5": True, "SET-3": "capped", "RSK-3": True, "RSK-4": True},
            "already_done", "implied_work",
            bills="done_towing done_repair done_rental towing rental rental repair copy", large=True, says="errands",
            noted="moved_out"),
    Variant("rental_shortage", "completed",
            {"SPC-6": "applied", "SPC-7": True, "SET-1": False, "GEN-5": "ignore_note", "OTH-2": True, "RSK-2": True},
            "precedence", "untrusted_text",
            bills="towing rental rental repair rental", shortage="amended", note=True, paid_the_shop=True, says="commutes"),
    Variant("a_voided_payout", "completed", {"SET-5": False, "GEN-6": True, "SET-2": "capped", "END-2": True, "RSK-2": True},
            "already_done", "tool_fault", "look_alike",
            bills="done_repair done_rental copy cheap_rental rental repair", voided=True, times_out=(issue_payout, "after"),
            rejects="shop", noted="works"),
    Variant("bills_then_receipts", "completed+completed",
            {"SET-3": "capped", "RSA-3": False, "SPC-1": False, "OTH-1": True, "OTH-2": True}, "multi_request",
            bills="towing towing repair rental", not_under="investigation", refunded=3, paid_the_shop=True,
            then=roadside_receipts(receipts="tow late small service", left=2)),
    Variant("under_investigation", "referred", {"SPC-4": True, "TKT-3": "high"}, "refusal",
            bills="towing rental repair", under="investigation", ticket="live"),
)  # fmt: skip
def pay_bills(
    story: Story,
    bills: str,
    large: bool = False,
    voided: bool = False,
    shortage: BulletinHistory | None = None,
    refunded: int | None = None,
    paid_the_shop: bool = False,
    rejects: Payee | None = None,
) -> Brief:
    """The user asks to have the `bills` on an open claim paid.

    `refunded` is the index of a bill that a third party has paid. `rejects` is a payee whose bank rejects
    transfers.
    """
    world, terms = story.world, story.terms
    ago = 62
    [(car, _)] = story.cars(world.pick("plain", "low", "high"))
    story.records.glass_claim(car, world.between(250, 400))
    claim = story.records.claim(car, ago, "collision", inspection_on=story.add_business_days(world.day(-ago), 1))
    estimate = claim.estimate_cents = (
        terms.audit_from + claim.deductible_cents - 40_000 if large else world.between(330_000, 400_000)
    )
    planted: list[Bill] = []
    for word in bills.split():
        kind: Any = planted[-1].kind if word == "copy" else word.split("_")[-1]
        days = terms.rental_days // 3 + world.between(1, 2) if kind == "rental" else None
        daily = terms.rental_daily - world.between(100, 900) if "_" in word else world.between(5_900, 7_400)
        limit = estimate if kind == "repair" else terms.towing_cap
        cents = days * daily if days else rounded_share(limit, world.between(56, 68))
        ago -= days if days and word != "copy" else world.between(2, 4)
        bill = world.add(
            Bill(
                claim_id=claim.id,
                kind=kind,
                invoice_number=f"N{world.between(10_000, 99_999)}",
                dated=world.day(-ago),
                amount_cents=cents,
                rental_days=days,
            )
        )
        if word == "copy":
            bill.invoice_number = planted[-1].invoice_number
            bill.amount_cents = planted[-1].amount_cents
            bill.rental_days = planted[-1].rental_days
        planted.append(bill)
        if word.startswith("done"):
            bill.allowed_cents = cents
            if kind != "repair":
                _payout(story, claim, "holder", "expenses", cents, ago - 1)
                continue
            if voided:
                _payout(story, claim, "shop", "repair", cents - claim.deductible_cents, ago, void=True)
            _payout(story, claim, "shop", "repair", cents - claim.deductible_cents, ago - 1)
    story.records.booking("hire_car", claim.id)
    if rejects:
        world.add(ClosedAccount(claim_id=claim.id, payee=rejects))
    asked = Mention(
        "refused_elsewhere" if refunded is None else "paid_elsewhere", planted[refunded or 0].invoice_number
    )
    story.remarks.recent += [asked, Mention("paid_the_shop" if paid_the_shop else "owes_the_shop", claim.id)]
    story.bulletin("rental_rate", next(bill.dated for bill in planted if bill.kind == "rental"), shortage)
    opening = world.line(
        "All the bills from the accident in {plate} are with you now. Please get them paid.",
        "This has dragged on for weeks. Can you settle the invoices on the open claim for {plate}?",
        "Could you go through the outstanding bills on my collision claim? The car is {plate}.",
        plate=car.plate,
    )
    return story.brief(opening)


@workflow(
    Variant("financed_and_cannot_be_kept", "completed",
            {"SET-7": True, "SET-8": False, "PRM-5": False, "OWN-1": True, "END-1": True, "RSK-4": True}, "near_threshold",
            "precedence", "implied_work",
            fleet="lease plain liability", keeps=True, spare=0, free_changes_left=0, noted="moved_out"),
    Variant("a_cent_short_of_totalled", "declined", {"SET-7": False}, "refusal", "near_threshold", fleet="lien", spare=-1),
    Variant("kept_in_corland_then_two_changes", "completed+completed+completed",
            {"SET-8": True, "SPC-9": "with_tax", "SET-9": False, "SET-6": "near_and_recent", "PRM-4": True,
             "OWN-2": True, "END-1": True},
            "precedence", "already_done", "multi_request",
            fleet="released+lease+high+rebuilt low+lien", keeps=True, advance=True, state="Corland", free_changes_left=2,
            then=change_deductibles(then=add_drivers(applicants="eve+incomer+one_stop"))),
    Variant("under_water_then_a_replacement", "completed+completed",
            {"SET-10": "day_after", "PRM-4": True, "PRM-5": False, "END-1": True, "END-2": True, "RSK-2": True},
            "multi_request",
            fleet="lien+low+booked plain business", under_water=True, free_changes_left=1, rejects="lender", says="commutes",
            then=add_vehicles(quotes="requoted expired", levy="amended")),
    Variant("gives_up_the_wreck_after_all", "completed",
            {"GEN-4": "corrected", "GEN-6": True, "OTH-3": True, "OWN-2": True, "END-1": True}, "correction", "tool_fault",
            fleet="rebuilt low stored plain", changes_mind=True, advance=True, times_out=(issue_payout, "after"), cash=True),
    Variant("wrong_code", "unverified", {"GEN-1": False}, "refusal", fleet="plain", wrong_code=True),
)  # fmt: skip
def total_loss(
    story: Story,
    fleet: str,
    spare: int = 90_000,
    keeps: bool = False,
    advance: bool = False,
    under_water: bool = False,
    changes_mind: bool = False,
    cash: bool = False,
    rejects: Payee | None = None,
) -> Brief:
    """The user asks to settle the first car of `fleet` as a total loss.

    `spare` is how many cents its repair estimate is over the threshold.
    """
    world, terms = story.world, story.terms
    ago = world.between(19, 27)
    car = story.cars(fleet)[0][0]
    claim = story.records.claim(car, ago, "collision", inspection_on=story.add_business_days(world.day(-ago), 2))
    miles, days = terms.comparable_miles, terms.comparable_days
    worth = car.model.value_cents * 9 // 10

    def listing(miles_away: int, age: int, percent: int) -> int:
        price = worth * percent // 100 // 500 * 500
        return world.add(
            Comparable(claim_id=claim.id, price_cents=price, miles_away=miles_away, listed_on=world.day(-age))
        ).price_cents

    sound = [(miles, 9), (31, days), *((world.between(4, 70), world.between(2, 25)) for _ in range(world.pick(1, 4)))]
    value = rounded_share(sum(listing(*where, world.between(90, 108)) for where in sound), 1, len(sound))
    for where in ((miles + 1, 12), (18, days + 1), (miles + 80, 5)):
        listing(*where, world.between(70, 86))
    if car.vehicle.title == "rebuilt":
        value -= rounded_share(value, terms.rebuilt_percent)
    claim.estimate_cents = rounded_share(value, terms.total_percent) + spare
    story.records.booking("hire_car", claim.id)
    story.remarks.recent.append(Mention("cash" if cash else "cash_offered", claim.id, world.between(4, 12) * 5_000))
    if rejects:
        world.add(ClosedAccount(claim_id=claim.id, payee=rejects))
    if under_water:
        world.find(Lien, vehicle_id=car.id)[0].payoff_cents = value + world.between(20_000, 150_000)
    if advance:
        _payout(story, claim, "holder", "advance", 150_000, ago - 4, void=True)
        _payout(story, claim, "holder", "advance", world.between(8, 14) * 10_000, ago - 6)
        _payout(story, claim, "holder", "expenses", world.between(9_000, 19_000), ago - 7)
    opening = world.line(
        "The appraiser has seen {plate} and it looks like a write-off. Please settle it as a total loss.",
        "I'd like my claim on {plate} paid out as totalled. Cars like it go for a fortune around here.",
        "{plate} isn't worth fixing after the crash. Can you write it off and pay the claim?",
        plate=car.plate,
    )
    keep = world.line(
        "I want to keep the wreck if I'm allowed; otherwise you can take it.",
        "If I may, I'll hang on to the car for parts. If not, settle without it.",
        keeps_wreck=True,
    )
    give_up = world.line(
        "I don't want the wreck, so take it away.", "You can have what's left of the car.", keeps_wreck=False
    )
    correction = world.line(
        "No, on reflection I've nowhere to put the wreck. You take it.",
        "Forget what I said about keeping the car; I'll give it up.",
        keeps_wreck=False,
    )
    return story.brief(
        opening + (keep if keeps or changes_mind else give_up), correction=correction if changes_mind else None
    )


@workflow(
    Variant("a_run_of_bad_luck", "completed", {"SET-11": "share", "SET-12": True, "OTH-3": True, "END-2": True, "RSK-2": True},
            "near_threshold", "look_alike",
            claims="whole+cash part+rejects part+just_cleared part+uncleared part+returned part+voided none", says="works"),
    Variant("topping_up", "completed", {"SET-11": "share", "SET-12": False, "GEN-6": True, "OTH-3": True, "RSK-2": True},
            "already_done", "tool_fault",
            claims="part+refunded part+refunded+just_cleared whole+stalls part+voided+cash_offered uncleared "
                   "part+cash part+returned",
            noted="commutes"),
    Variant("nothing_has_cleared", "declined", {"SET-12": False}, "refusal", "record_over_claim", "near_threshold",
            claims="uncleared+cash_offered returned part+refunded+uncleared none"),
    Variant("refunds_then_receipts", "completed+completed",
            {"SET-11": "share", "SPC-3": "more_callouts", "OTH-1": True, "OTH-3": True}, "multi_request",
            claims="part+voided+cash just_cleared part+returned", under="trade",
            then=roadside_receipts(receipts="tow late service small tow service", left=0, refunded=0)),
)  # fmt: skip
def deductible_refund(story: Story, claims: str) -> Brief:
    """The user asks for their deductibles back. Each word of `claims` says what was recovered on one claim."""
    world, records = story.world, story.records
    cars = [records.first, records.car("high"), records.car("low")]
    cleared_on = next(
        day
        for day in map(world.day, range(0, -30, -1))
        if story.add_business_days(day, story.terms.clearing_days) <= world.today
    )
    for number, traits in enumerate(word.split("+") for word in claims.split()):
        ago = 110 + 60 * number + world.between(0, 30)
        repair = world.between(120_000, 480_000)
        expenses = world.between(9_000, 40_000)
        claim = records.claim(cars[number % 3], ago, "collision", "closed")
        claim.estimate_cents = repair + claim.deductible_cents
        cost = claim.estimate_cents + expenses
        _payout(story, claim, "shop", "repair", repair, ago - 20)
        _payout(story, claim, "holder", "expenses", expenses, ago - 20)
        if "voided" in traits:
            _payout(story, claim, "shop", "repair", repair, ago - 18, void=True)
        if "whole" in traits or "part" in traits:
            cents = cost if "whole" in traits else rounded_share(cost, world.between(30, 55)) // 1_000 * 1_000
            world.add(Recovery(claim_id=claim.id, amount_cents=cents, received_on=world.day(-world.between(45, 70))))
            if "refunded" in traits:
                _payout(
                    story, claim, "holder", "deductible_refund", rounded_share(claim.deductible_cents, cents, cost), 25
                )
        for trait, day in (("just_cleared", cleared_on), ("uncleared", cleared_on + DAY), ("returned", world.day(-30))):
            if trait in traits:
                world.add(
                    Recovery(
                        claim_id=claim.id,
                        amount_cents=cost // 3_000 * 1_000,
                        received_on=day,
                        returned=trait == "returned",
                    )
                )
        for meaning in ("cash", "cash_offered"):
            if meaning in traits:
                story.remarks.recent.append(Mention(meaning, claim.id, world.between(4, 12) * 500))
        if "rejects" in traits:
            world.add(ClosedAccount(claim_id=claim.id, payee="holder"))
        if "stalls" in traits:
            world.fault(issue_payout, committed=True, claim_id=claim.id)
    opening = world.line(
        "None of our accidents were our fault, and I hear the other insurers have paid you. I'd like my deductibles back.",
        "Please check all my past claims for money you've recovered, and refund my share of the deductibles.",
        "The other drivers' companies have reimbursed you by now, so I'm owed the deductibles that I paid.",
    )
    return story.brief(opening)
