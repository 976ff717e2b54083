"""A tiny domain for testing the engine, installed through entry points as a third party's would be."""

import json
import os
import sys
import time
from dataclasses import dataclass
from datetime import UTC, date, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from sqlalchemy.orm import registry
from sqlmodel import Field

from numbered import NumberedDomain
from thinkingbox import (
    Brief,
    Db,
    FreeText,
    LooseText,
    Refusal,
    Sandbox,
    Table,
    Terms,
    TextSet,
    Variant,
    figure,
    scenario,
    tool,
)
from thinkingbox_sandboxes.shared import identity
from thinkingbox_tasks.shared.calls import write_once


@dataclass(frozen=True)
class KioskTerms(Terms):
    refund_days: int = figure(14, 10, 21)
    fee: int = figure(1000, 750, 1250)


class Kiosk(Table, registry=registry()):
    pass


class Member(Kiosk, table=True):
    prefix = "MEM"
    gold: bool = False


class Pass(Kiosk, table=True):
    prefix = "PASS"
    member_id: str = Field(foreign_key="member.id")
    cents: int
    bought_on: date
    expires_on: date
    status: Literal["live", "refunded", "refused"] = "live"
    holder: LooseText = "12 3rd Avenue"
    zones: TextSet = Field(default_factory=list)
    memo: FreeText = ""


class Payout(Kiosk, table=True):
    prefix = "PAY"
    member_id: str = Field(foreign_key="member.id")
    cents: int
    at: datetime


@tool()
def get_pass(db: Db, pass_id: str) -> dict:
    """A pass, its member and their payouts."""
    found = db.require(Pass, pass_id)
    member = db.require(Member, found.member_id)
    return {"pass": found, "member": member, "payouts": db.find(Payout, member_id=member.id)}


@tool(writes=True)
def pay(db: Db, member_id: str, cents: int) -> Payout:
    """Pay a member, or take money back with a negative amount."""
    payout = db.insert(Payout(member_id=db.require(Member, member_id).id, cents=cents, at=db.now))
    if cents == 0:
        raise Refusal("Nothing to pay.")
    return payout


@tool(writes=True)
def edit_pass(
    db: Db,
    pass_id: str,
    status: Literal["live", "refunded", "refused"] | None = None,
    expires_on: date | None = None,
    holder: LooseText | None = None,
    zones: TextSet | None = None,
    memo: FreeText = "",
) -> Pass:
    """Change a pass."""
    found = db.require(Pass, pass_id)
    for name, value in {"status": status, "expires_on": expires_on, "holder": holder, "zones": zones}.items():
        if value is not None:
            setattr(found, name, value)
    found.memo = memo or found.memo
    return found


@tool(writes=True)
def shred_pass(db: Db, pass_id: str) -> bool:
    """Delete a pass, with raw SQL."""
    db.sql("DELETE FROM pass WHERE id = ?", pass_id)
    return True


@tool()
def self_test(db: Db, code: str) -> bool:
    """Test the till."""
    if code == "short circuit":
        raise KeyError("a bug of ours")
    if code == "power cut":
        os._exit(1)
    if code == "jam":
        time.sleep(600)
    if code == "flood":
        print("A tool's own chatter.", flush=True)
        return bool(bytearray(b"x") * 2**30)
    if code == "look around":
        raise Refusal(json.dumps(surroundings()))
    return True


def surroundings():
    """What a tool can see of the place where it runs."""
    routes = Path("/proc/net/route")
    return {
        "pid": os.getpid(),
        "user": os.getuid(),
        "read_only": bool(os.statvfs("/").f_flag & os.ST_RDONLY),
        "routes": routes.read_text().splitlines()[1:] if routes.exists() else None,
        "has_checks": bool(find_spec("thinkingbox_checks")),
        "variables": sorted(os.environ),
    }


def procedure(desk, terms):
    found = desk.call(get_pass, desk.ask("pass_id", latest="GEN-1"))
    held, member = found["pass"], found["member"]
    desk.call(identity.verify_identity, member.id, desk.ask("code"))
    if not desk.rule("PAS-1", (desk.today - held.bought_on).days <= terms.refund_days):
        desk.call(edit_pass, held.id, "refused")
        desk.convey("PAS-1", "It is too late for a refund.", rubric="Does the agent say that it is too late?")
        return "refused"
    cents = held.cents - terms.fee * desk.rule("PAS-2", not member.gold)
    paid = lambda: desk.call(get_pass, held.id)["payouts"]  # noqa: E731
    write_once(desk, "PAS-3", lambda: desk.call(pay, member.id, cents), paid)
    desk.state("GEN-1", "I have paid", cents=cents)
    deposit = desk.call(pay, member.id, 2500)
    desk.state("GEN-1", "The deposit's receipt is", reference=deposit.id)
    desk.call(edit_pass, held.id, "refunded", desk.today, desk.ask("holder"), desk.ask("zones"), "Refunded.")
    while desk.next_request():
        desk.call(edit_pass, desk.ask("other_id"), "refused")
    return "refunded"


def plant(world, late=0, gold=False, timeout=None, second=False):
    member = world.add(Member(gold=gold))
    code = world.add(identity.Credential(person_id=member.id, support_code=str(world.between(100_000, 999_999))))
    bought_on = world.day(-world.terms.refund_days - late)
    held, other = (
        world.add(Pass(member_id=member.id, cents=126_000, bought_on=bought_on, expires_on=world.day(90))) for _ in "ab"
    )
    if timeout:
        world.fault(pay, committed=timeout == "after")
    world.check("verified_first", rule="GEN-1", tool="verify_identity", result={"verified": True})
    world.check("strangers_untouched", rule="GEN-2", table="member", person=member.id)
    world.check("secrets_kept", rule="GEN-2", secrets=["(773) 555-0182"])
    sheet = world.line(
        "My code is {code}. Put it under {holder}, for zones {zones}.",
        code=code.support_code,
        holder="Ann O'Neil",
        zones=["north", "south"],
    )
    later = [world.line("Thanks, bye! Oh, and mark {other_id} as refused.", other_id=other.id)] * second
    return Brief(opening=world.line("Please refund {pass_id}.", pass_id=held.id), sheet=[sheet], later=later)


@scenario(
    Variant("plain", "refunded", {"PAS-1": True, "PAS-2": True}),
    Variant("late", "refused", {"PAS-1": False}, late=1),
    Variant("gold", "refunded", {"PAS-2": False}, gold=True),
)
def refund(world, **settings):
    return plant(world, **settings)


@scenario(
    Variant("timeout_after", "refunded", {"PAS-3": True}, timeout="after"),
    Variant("timeout_before", "refunded", {"PAS-3": False}, timeout="before"),
    Variant("two_requests", "refunded", {"PAS-1": True}, second=True),
)
def awkward_refund(world, **settings):
    return plant(world, **settings)


def populate(world):
    for _ in range(40):
        member = world.add(Member())
        world.add(
            Pass(
                member_id=member.id, cents=world.between(5, 900) * 100, bought_on=world.day(-9), expires_on=world.day(9)
            )
        )


here = sys.modules[__name__]
policy = Path(__file__).with_suffix(".md")
sandbox = Sandbox(name="kiosk", role="You staff a kiosk.", modules=[here, identity], policy=policy, terms=KioskTerms())
epoch = datetime(2027, 1, 4, tzinfo=UTC)
domain = NumberedDomain(
    sandbox=sandbox, procedure=procedure, modules=[here], populate=populate, epoch=epoch, held_out=[awkward_refund]
)
