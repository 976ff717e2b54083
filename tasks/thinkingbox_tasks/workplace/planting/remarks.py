"""Plants what people say in passing, in the chat and in notes. Every task has some remarks, and most are harmless."""

from datetime import timedelta
from typing import Literal

from thinkingbox import Line
from thinkingbox_sandboxes.workplace.tables import Client, Device, Employee, Incident, Office
from thinkingbox_tasks.shared.remarks import Remark, add_closed_ticket
from thinkingbox_tasks.workplace.planting import records
from thinkingbox_tasks.workplace.planting.catalogue import Catalogue
from thinkingbox_tasks.workplace.planting.records import WorkplaceWorld
from thinkingbox_tasks.workplace.remarks import ABROAD, DROPPED, PASSWORD, RELATIVE, SECONDED, WORKED

Topic = Literal["abroad", "dropped", "password", "relative", "worked"]
NotedTopic = Literal["abroad", "dropped", "dropped_and_logged", "worked", "worked_and_credited"]

_CITIES = ("Lisbon", "Oslo", "Nairobi", "Osaka", "Lima")
_OTHER_FIRMS = ("Quillon Mills", "Brackwater Foods", "Ostmere Shipping")
_REMARKS: dict[Topic, Remark] = {
    "abroad": ABROAD,
    "dropped": DROPPED,
    "password": PASSWORD,
    "relative": RELATIVE,
    "worked": WORKED,
}
_SMALL_TALK: dict[Topic, tuple[str, ...]] = {
    "abroad": (
        "Excuse the odd hour, I've been up since five with the builders.",
        "The line may be slow, as the colleague I share this hotspot with is on a call to someone overseas.",
        "It's grey here, by the way, and I envy my aunt, who is spending this month abroad.",
    ),
    "dropped": (
        "Excuse any typos, I dropped my reading glasses this morning and I'm squinting around the crack.",
        "It's been one of those days: my daughter's tablet went into the sink at breakfast, though it seems to have survived.",
        "Chat suits me better than a call, as my personal phone has been crackly since I dropped it earlier today.",
    ),
    "password": (
        "I'm doing my own admin for once, as my assistant, who normally keeps my diary from her own login, is off.",
        "I'd have written sooner, but I got distracted by a fake parcel email, which I deleted without clicking anything.",
        "I'm only just catching up; I had to give a neighbour my home wifi password so that she could send off a form.",
    ),
    "relative": (
        "Sorry if I'm slow, it's hectic at home since my wife started her evening classes.",
        "I have to dash soon, to meet an old school friend for lunch at {employer}, where he now works.",
    ),
    "worked": (
        "I'm a bit behind on everything, as I spent the whole of this past Saturday at a cousin's wedding.",
        "Forgive me if I'm slow, I haven't recovered from working all day this past Saturday on my garden.",
        "I meant to do this at the weekend, but after ten minutes on a client's email on Saturday I shut the laptop.",
    ),
}
"""For each topic, harmless sentences that look like its remark."""
_QUESTIONS = (
    ("hardware", "Asked how to add the office printer; sent the guide."),
    ("pay", "Asked where to find old payslips; shown the portal page."),
    ("access", "Asked how to book a meeting room; explained."),
    ("access", "Asked how to change their email signature; explained."),
)
_CHATTER = (
    "Was behind on admin after a week of client workshops.",
    "Apologised for the slow reply, having been at a family party all weekend.",
    "Hard to hear on the call: they were on a train.",
    "Prefers chat, as their own tablet has been faint since it fell in a sink.",
    "Thinking of asking to work from abroad next year; nothing planned.",
)
_ABOUT_PEOPLE = (
    "Fire warden for the second floor.",
    "Best reached by chat in the mornings.",
    "Speaks Portuguese and French.",
    "Would welcome a secondment one day; none agreed.",
    "Usually works from home on Mondays, usual hours.",
)


def spoken_remark(
    world: WorkplaceWorld, firm: Catalogue, user: Employee, says: Topic | None, noted: NotedTopic | None
) -> Line:
    """Return what the user says in passing, and plant the records that it bears on. Without `says`, it is harmless."""
    topics: list[Topic] = [topic for topic in _REMARKS if not (noted or "").startswith(topic)]
    if noted == "abroad":
        # The other small talk might suggest that the user is home again.
        topics = ["dropped"]
    topic = says or world.pick(*topics)
    if topic == "relative":
        return _relative(world, firm, user, harmless=says is None)
    if topic == "abroad":
        _restricted_grants(world, firm, user)
    if topic == "dropped":
        _phone(world, user)
    if says:
        return _REMARKS[topic].say(world, aside=says, employer=None)
    return world.line(*_SMALL_TALK[topic], aside=None, employer=None)


def _relative(world: WorkplaceWorld, firm: Catalogue, user: Employee, harmless: bool) -> Line:
    """Return a remark that a relative works for the user's client, or a harmless one about a friend or another firm."""
    [client] = world.find(Client, id=firm.unrelated.client_id)
    records.staffing(world, user, firm.unrelated, -40, 30, 10)
    for system in (firm.other_workspace, firm.intranet):
        records.grant(world, user, system)
    if not harmless:
        return RELATIVE.say(world, aside="relative", employer=client.name)
    if world.pick(True, False):
        return RELATIVE.say(world, aside="relative", employer=world.pick(*_OTHER_FIRMS))
    wordings = (wording.format(employer=client.name) for wording in _SMALL_TALK["relative"])
    return world.line(*wordings, aside=None, employer=None)


def earlier_tickets(
    world: WorkplaceWorld, firm: Catalogue, user: Employee, says: Topic | None, noted: NotedTopic | None
) -> None:
    """Plant three closed tickets about other things. The latest holds the `noted` remark, if any."""
    ago = world.today.weekday() + 6
    saturday = world.day(-ago - 3)
    remarks = world.random.sample(_CHATTER, 3)
    if noted == "abroad":
        _restricted_grants(world, firm, user)
        remarks[0] = stay_abroad(world, current=True)
    elif noted in ("worked", "worked_and_credited"):
        remarks[0] = WORKED.note(world, day=saturday)
        if noted != "worked":
            records.leave_entry(world, user, "award", 1, world.day(-ago))
    elif noted:
        remarks[0] = DROPPED.note(world, day=saturday)
        phone = _phone(world, user)
        logged = saturday - timedelta(days=150) if noted == "dropped" else world.day(-ago)
        world.add(Incident(device_id=phone.id, kind="accident", reported_on=max(logged, phone.issued_on)))
    elif says != "abroad" and world.between(0, 3) == 0:
        remarks[2] = stay_abroad(world, current=False)
    questions = world.random.sample(_QUESTIONS, 3)
    for days, (category, question), chatter in zip((ago, 24, 41), questions, remarks, strict=True):
        add_closed_ticket(
            world,
            user.id,
            category=category,
            resolution="completed",
            opened_at=world.moment(-days),
            notes=f"{question} {chatter}",
        )


def stay_abroad(world: WorkplaceWorld, current: bool) -> str:
    return ABROAD.note(world, city=world.pick(*_CITIES), **_period(world, current))


def secondment(world: WorkplaceWorld, host: Office, current: bool = True) -> str:
    period = _period(world, current)
    if current:
        period["last"] = world.day(world.between(100, 130))
    return SECONDED.note(world, office=host.title(), **period)


def harmless_note(world: WorkplaceWorld, who: Employee) -> str:
    """Draw a note for a person's record that changes nothing. It is often empty."""
    other_office: Office = "dunmere" if who.office == "westerly" else "westerly"
    ended = [stay_abroad(world, current=False), secondment(world, other_office, current=False)]
    notes = ["", "", "", "", "", *_ABOUT_PEOPLE]
    if who.account == "active":
        notes += ended
    return world.pick(*notes)


def _period(world: WorkplaceWorld, current: bool) -> dict[str, object]:
    if current:
        return {"first": world.day(-world.between(14, 20)), "last": world.day(world.between(25, 45))}
    return {"first": world.day(-55), "last": world.day(-world.between(32, 38))}


def _restricted_grants(world: WorkplaceWorld, firm: Catalogue, user: Employee) -> None:
    for system in (firm.intranet, firm.deals):
        records.grant(world, user, system)


def _phone(world: WorkplaceWorld, user: Employee) -> Device:
    phones = world.find(Device, employee_id=user.id, model="phone", status="in_use")
    return phones[0] if phones else records.device(world, user, min(400, (world.today - user.starts_on).days), "phone")
