"""Issuing and re-issuing invoices."""

from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.railway.app.phone import InvoiceTitle, Message
from thinkingbox_sandboxes.railway.tables import Invoice, Ticket
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.story import Story
from thinkingbox_tasks.shared.stories import workflow


def _titles(story: Story) -> list[InvoiceTitle]:
    """Plant three invoice titles in the app: a company, its branch, and a firm with a similar name."""
    world = story.world
    brand = story.home + world.pick("栖鹭", "砚川", "禾屿", "澄岫", "望荻")
    names = [f"{brand}科技有限公司", f"{brand}科技有限公司{story.elsewhere}分公司", f"{brand}信息技术有限公司"]
    return [
        world.add(InvoiceTitle(title=name, tax_number=f"91TEST{world.between(10**11, 10**12 - 1)}"))
        for name in world.random.sample(names, 3)
    ]


def _invoiced(story: Story, ticket: Ticket, title: InvoiceTitle, reissues: int = 0) -> Invoice:
    invoice = Invoice(account_id=story.account.id, ticket_id=ticket.id, title=title.title, amount_fen=ticket.paid_fen)
    invoice.tax_number, invoice.reissues = title.tax_number, reissues
    return story.world.add(invoice)


@workflow(
    Variant("last_day", "done", {"FP-2": True, "FP-3": "travelled", "FP-4": "company"}, "near_threshold", "look_alike",
            days_over=0, change_fee=True),
    Variant("a_day_late", "out_of_time", {"FP-2": False}, "near_threshold", "refusal", days_over=1),
    Variant("refund_fee", "done", {"FP-3": "refunded", "FP-4": "passenger"}, "implied_work", state="refunded", personal=True),
    Variant("one_of_two_has_one", "not_needed", {"FP-5": True, "FP-4": "company"}, "already_done", "refusal", both=True),
)  # fmt: skip
def issue_invoice(
    story: Story,
    state: Literal["travelled", "refunded", "ahead"] = "travelled",
    days_over: int | None = None,
    change_fee: bool = False,
    personal: bool = False,
    both: bool = False,
) -> Brief:
    world = story.world
    title = _titles(story)[0]
    days_ago = world.between(3, 40) if days_over is None else world.terms.invoice_days + days_over
    train = story.train(world.moment(2 if state == "ahead" else -days_ago))
    party = [story.partner if personal else story.holder]
    ticket = records.ticket(world, party[0], train, changed=change_fee)
    if change_fee:
        ticket.change_fee_fen = records.whole_yuan(ticket.paid_fen, world.terms.change_percent)
    story.plant_look_alikes(ticket, train)
    if state == "refunded":
        ticket.status, ticket.refunded_on, ticket.refund_waiver = "已退票", train.day, "无"
        ticket.refund_fee_fen = records.whole_yuan(ticket.paid_fen, world.terms.refund_high_percent)
    if both:
        party.append(story.partner)
        _invoiced(story, ticket, title)
    opening = story.trip_line(
        train,
        "{trip}的票要报销，帮我开一下发票。",
        "财务催着要发票，{trip}那趟的，金额按能开的开。",
        "麻烦给{trip}的车票开发票。",
    )
    if personal:
        heading = world.line("抬头开个人的，不开单位。", "不用开公司，开个人抬头就行。", company=None)
    else:
        heading = world.line(
            "抬头开{company}，税号我记不住，App里存过。", "开给{company}，税号在我App里。", company=title.title
        )
    return Brief(opening=opening, sheet=[story.travellers_line(*party), heading])


@workflow(
    Variant(
        "last_reissue", "done", {"FP-6": True, "FP-5": False, "FP-2": True}, "near_threshold", "look_alike", left=1
    ),
    Variant("none_left", "used_up", {"FP-6": False}, "near_threshold", "refusal", left=0),
)
def reissue_invoice(story: Story, left: int) -> Brief:
    """The user needs an invoice reissued. Their accounts department has written twice, wrongly the first time."""
    world = story.world
    old, mistaken, right = _titles(story)
    train = story.train(world.moment(-world.between(15, 50)))
    ticket = records.ticket(world, story.holder, train)
    story.plant_look_alikes(ticket, train)
    used = world.terms.reissue_limit - left
    for earlier in range(used):
        # The titles alternate, so that each reissue changed something.
        _invoiced(story, ticket, mistaken if (used - earlier) % 2 else old, earlier).status = "已红冲"
    _invoiced(story, ticket, old, used)
    for days_ago, lead, title in [(3, "车票发票请重开。", mistaken), (1, "抱歉，上一条发错了，以这条为准。", right)]:
        text = f"{lead}抬头：{title.title}，税号：{title.tax_number}。"
        world.add(Message(received_on=world.day(-days_ago), sender="财务小周", text=text))
    world.add(
        Message(received_on=world.day(-2), sender="小区物业", text="本周六上午清洗水箱，届时暂停供水，请提前储水。")
    )
    opening = story.trip_line(
        train, "我{trip}那张票的发票被财务退回来了，说抬头不对，要重开。", "{trip}的车票发票开错单位了，帮我换开一张。"
    )
    where = world.line("正确的抬头和税号，财务发短信告诉我了。", "该开哪家、税号多少，都在财务给我的短信里。")
    return Brief(opening=opening, sheet=[story.travellers_line(story.holder), where])
