"""What an author writes in a suite's policy, and what of it the agent gets."""

import json
from pathlib import Path

import pytest

from tests.support.suites import edit, gym, write
from thinkingbox import SyncEpisode, load_task

pytestmark = pytest.mark.heavy

POLICY = "shop/policy.md"


def task():
    return load_task("wrong-order-number", suite="shop")


def search(query):
    with SyncEpisode(task()) as episode:
        return episode.call("search_policy", {"query": query}).text


@pytest.mark.parametrize(
    ("place", "written"),
    [
        ("## House rules", "{}\n\n## House rules"),
        ("## House rules", "---\nNote: {}\n---\n\n## House rules"),
        ("## House rules", "# Shop handbook\n\n{}\n\n## House rules"),
        ("## House rules", "Shop handbook\n===\n\n## About us\n{}\n\n## House rules"),
        ("## Refunds", "## Refunds\n{}"),
    ],
)
def test_text_outside_the_rules_is_in_the_prompt_and_can_be_found(shop, place, written):
    edit(POLICY, place, written.format("Never refund a gift card, even within {refund_days} days."))
    filled = "Never refund a gift card, even within 30 days."
    assert filled in task().setting.role
    assert filled in search("gift card")


def test_a_handbook_with_an_introduction_is_sound(shop, cli):
    edit(POLICY, "## House rules", "# Shop handbook\n\nWe sell lamps.\n\n## House rules")
    cli("validate", *shop, "--workers", "1")


@pytest.mark.parametrize(
    ("place", "written"),
    [
        ("## House rules", "<!-- SECRET -->\n## House rules"),
        ("## House rules", "---\nauthor: SECRET\n---\n# Handbook\n\n---\n\n## House rules"),
        ("## House rules", "## House rules <!-- SECRET -->"),
        ("in figures.", "in figures. <!-- SECRET\n\nand more -->"),
        ("every refund, ", "every refund,\n<!-- SECRET -->\n"),
        ("in figures.", "in figures.\n\n[//]: # (SECRET)"),
        ("whole price.", "whole price.\n\n<!--\n### REF-9 SECRET\nAn old rule.\n-->"),
        ("opened item\n", "opened item <!-- asked: SECRET -->\n"),
        ("<!-- asked: is there", "<!-- Asked: SECRET is there"),
    ],
)
def test_an_authors_comment_changes_nothing_that_the_agent_gets(shop, place, written):
    plain = task().setting
    edit(POLICY, place, written)
    assert task().setting.plain() == plain.plain()


def test_a_comment_in_a_sandboxs_role_does_not_reach_the_agent(shop):
    edit("shop/domain.py", "online shop.", "online shop.<!-- SECRET -->")
    assert task().setting.role.startswith("You work at the refund desk of an online shop.\n\n")


def test_a_comment_in_a_servers_role_or_policy_does_not_reach_the_agent():
    gym()
    edit("gym/suite.yaml", "1500 cents.", "1500 cents.<!-- SECRET -->\npolicy: policy.md")
    write("gym/policy.md", "# Rules\n<!-- SECRET\n-->\nBe kind. Never write `<!-- this -->`.\n")
    role = load_task("booking", suite="gym").setting.role
    assert role.startswith(
        "You book rooms at a gym. A room costs 1500 cents.\n\n# Rules\nBe kind. Never write `<!-- this -->`.\n\n"
    )


@pytest.mark.parametrize(
    ("place", "written"),
    [
        *(("### REF-2 ", start) for start in ("### REF-2: ", "### REF-2. ", "### **REF-2:** ", "### [REF-2] ")),
        *(("### REF-2 ", start) for start in ("### REF-2：", "###REF-2 ", "  ### REF-2 ", "## REF-2 ")),
        ("## Refunds", "## Refunds ##"),
        ("## Refunds", "Refunds\n-------"),
    ],
)
def test_headings_as_people_write_them_give_the_same_rules(shop, place, written):
    plain = task().setting
    edit(POLICY, place, written)
    assert task().setting.plain() == plain.plain()


def test_a_divider_does_not_make_a_heading_of_a_rules_last_line(shop):
    edit(POLICY, "\n\n### REF-2", "\n\nGifts are never refunded\n---\n\n### REF-2")
    rules = task().setting.rules
    assert "Gifts are never refunded" in rules["REF-1"].text and rules["REF-2"].section == "Refunds"


def test_a_number_sign_in_a_block_of_code_is_no_heading(shop):
    edit(POLICY, "whole price.", "whole price.\n\n```\n# Receipt\nPaid back\n```")
    assert "Paid back" in json.loads(search("REF-2"))["rules"][0]["text"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_policy_in_another_encoding_keeps_its_accents(shop, encoding):
    write(POLICY, Path(POLICY).read_text().replace("the customer", "Señor Muñoz").encode(encoding))
    assert "Tell Señor Muñoz the amount" in task().setting.role
