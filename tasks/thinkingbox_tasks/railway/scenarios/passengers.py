"""Adding, correcting and removing passengers."""

from typing import Literal

from thinkingbox import Brief, Variant
from thinkingbox_sandboxes.railway.app.phone import Document
from thinkingbox_sandboxes.railway.tables import Passenger
from thinkingbox_tasks.railway.planting import records
from thinkingbox_tasks.railway.planting.story import Story
from thinkingbox_tasks.railway.scenarios.waiting import waiting_entry
from thinkingbox_tasks.shared.stories import workflow

_HOMOPHONES = [("雨桐", "雨彤", "语彤"), ("子涵", "子晗", "紫晗"), ("嘉怡", "嘉仪", "佳仪"), ("俊杰", "俊捷", "峻捷")]
"""Given names, each followed by a spelling with one character wrong and one with both wrong."""


@workflow(
    Variant("namesake", "done", {"CK-2": False, "CK-3": True, "YY-3": "mend"}, "look_alike", "precondition", "near_threshold",
            listed="namesake", outdated=True, no_camera=True),
    Variant("card_expired", "expired_document", {"CK-1": False}, "refusal", "near_threshold", expired=True),
)  # fmt: skip
def add_passenger(
    story: Story, places: int = 1, listed: Literal["same", "namesake"] | None = None, expired: bool = False
) -> Brief:
    world = story.world
    person = {"name": records.new_name(world), "id_tail": records.new_id_tail(world)}
    born = records.birth_date(world, world.between(22, 44))
    world.add(
        Document(kind="身份证", **person, born_on=born, valid_until=world.day(-3 if expired else world.between(3, 900)))
    )
    story.document(story.partner)
    if listed == "same":
        story.relative(name=person["name"], id_tail=person["id_tail"], born_on=born)
    elif listed == "namesake":
        story.relative(name=person["name"])
    while len(world.find(Passenger, account_id=story.account.id, status="正常")) < world.terms.passenger_limit - places:
        story.relative(world.between(20, 75))
    story.relative(status="已删除")
    opening = world.line(
        "帮我把{person}加到乘车人里。",
        "我想添加一位乘车人，叫{person}。",
        "以后要帮{person}买票，麻烦先把人加上。",
        person=person["name"],
    )
    card = world.line("身份证我存在App里了，号码记不住。", "证件信息我背不出来，不过App里存着。")
    return Brief(opening=opening, sheet=[card], stances=[world.line("加不上的话，不用为这个另外删人。")])


@workflow(
    Variant("one_character", "done", {"CK-4": True, "CK-5": False, "YY-1": "switch"}, "precondition", shared_phone=True,
            face_check=True),
    Variant("two_characters", "counter_only", {"CK-4": False}, "refusal", "record_over_claim", wrong=2),
)  # fmt: skip
def correct_passenger(story: Story, wrong: int = 1) -> Brief:
    world = story.world
    surname = world.pick(*records.SURNAMES)
    spellings = world.pick(*_HOMOPHONES)
    who = story.relative(world.between(19, 30), name=surname + spellings[wrong])
    story.document(who, name=surname + spellings[0])
    story.document(story.partner)
    records.ticket(world, story.partner, story.train(world.moment(world.between(3, 12))))
    opening = world.line(
        "乘车人里的“{person}”，名字当时打错了，好像就错了一个字，帮我照身份证改过来。",
        "我把一位乘车人的名字录成了“{person}”，音对字不对，能更正吗？身份证在App里存着。",
        person=who.name,
    )
    return Brief(opening=opening, stances=[world.line("改不了就先放着，车票都不要动。")])


@workflow(
    Variant("makes_room", "done+done", {"CK-6": True, "CK-3": True}, "multi_request", "near_threshold",
            then=add_passenger(places=0)),
    Variant("too_soon", "too_soon+full", {"CK-6": False, "CK-3": False}, "multi_request", "near_threshold", "refusal",
            days_short=1, then=add_passenger(places=0)),
    Variant("on_a_waiting_list", "still_travelling", {"CK-5": True}, "refusal", "record_over_claim", waiting=True),
)  # fmt: skip
def remove_passenger(story: Story, days_short: int = 0, waiting: bool = False) -> Brief:
    world = story.world
    who = story.relative(added_on=world.day(days_short - world.terms.removal_days))
    records.ticket(world, who, story.train(world.moment(-2)))
    waiting_entry(story, who, story.train(world.moment(6)), status="候补中" if waiting else "已退出")
    opening = world.line(
        "把乘车人{person}删掉吧，以后不帮这位买票了。",
        "{person}是我以前的同事，应该没有没坐的票了，帮我从乘车人里删了。",
        person=who.name,
    )
    return Brief(opening=opening, stances=[world.line("删不了就先留着，车票和候补都不要动。")])
