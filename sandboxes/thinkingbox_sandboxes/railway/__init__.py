"""Qinglan Railway's online service desk, in Simplified Chinese. The passenger holds the railway's app."""

from pathlib import Path

from thinkingbox import Sandbox
from thinkingbox_sandboxes.railway import tables
from thinkingbox_sandboxes.railway.app import approvals, phone, screens, settings
from thinkingbox_sandboxes.railway.terms import RailwayTerms
from thinkingbox_sandboxes.railway.tools import accounts, billing, passengers, requests, tickets, trains, waiting

sandbox = Sandbox(
    name="railway",
    role="你是青岚铁路的在线客服，为旅客办理购票、候补、改签、退票、乘车人、发票和积分业务。旅客的手机上装有“青岚出行”App。",
    language="zh",
    modules=[tables, accounts, trains, requests, tickets, waiting, passengers, billing],
    user_modules=[phone, screens, settings, approvals],
    currency="CNY",
    policy=Path(__file__).with_name("policy.md"),
    terms=RailwayTerms(),
)
