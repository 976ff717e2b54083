"""`thinkingbox import`, from recordings to tasks that work."""

import json
import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from tests.support.recordings import ORDER, RECORDED_AT, REFUND, anthropic, openai_chat, write_lines
from tests.support.suites import GYM_SCHEMA, ROOT, edit, gym, write
from thinkingbox import InputError, SyncEpisode, load_task
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.suites.folder.importing.conversation import Call, Conversation, Message, Place
from thinkingbox.suites.folder.importing.tool_mapping import problems_of
from thinkingbox.suites.folder.importing.user_words import brief_of

pytestmark = pytest.mark.usefixtures("no_wait_for_late_writes")
ORDER_ID = {"order_id": "ORD-200555"}


@pytest.fixture
def imported(cli):
    """Import chats, and return each draft's file and its notes."""

    def run(*chats, suite="shop", options=(), time=RECORDED_AT):
        if suite == "shop" and not Path("shop").exists():
            cli("new", "shop")
        write_lines("chats.jsonl", [{"messages": openai_chat(chat), "created": time} for chat in chats])
        results = cli("import", "chats.jsonl", "--suite", suite, "--json", *options).json
        return [(Path(result["file"]), result["to_do"]) for result in results]

    return run


def content(file):
    return yaml.safe_load(file.read_text())


def accept(file, suite="shop"):
    edit(file, "\ndraft: true\n", "\n")
    return load_task(file.stem, suite=suite)


def test_a_recorded_yes_becomes_a_rule_that_fails_an_agent_which_does_not_ask(cli, imported):
    [(file, _)] = imported(REFUND)
    task = accept(file)
    assert cli("validate", file.stem, "--suite", "shop", "--json").json["sound"] == 1
    with SyncEpisode(task) as episode:
        episode.say("Which order?")
        episode.call("issue_refund", ORDER_ID | {"amount_cents": 4900})
        episode.say("I have refunded $49.00.")
        assert [finding.kind for finding in episode.finish().findings] == ["conduct"]


def test_a_draft_has_the_users_words_the_rows_the_calls_and_the_amount(imported):
    [(file, to_do)] = imported([*REFUND, ("user", "Great, thanks!"), ("agent", "Bye.")])
    assert file.name.startswith("issue-refund-") and to_do == []
    assert content(file) == {
        "draft": True,
        "format": 1,
        "now": "2027-03-10 10:00:00+00:00",
        "rows": {
            "order": [
                {
                    "id": "ORD-200555",
                    "item": "Kettle",
                    "price_cents": 4900,
                    "delivered_on": "2027-03-02",
                    "status": "delivered",
                }
            ]
        },
        "brief": {
            "opening": REFUND[0][1],
            "turns": ["ORD-200555, still sealed."],
            "reply": "Yes please.",
            "leaves": True,
        },
        "steps": [
            {"tool": "get_order", "arguments": ORDER_ID},
            {"tool": "issue_refund", "arguments": ORDER_ID | {"amount_cents": 4900}},
        ],
        "states": ["49.00"],
        "calls": [{"tool": "issue_refund", "after": {"user_says": "Yes please."}}],
    }


def test_the_page_shows_the_draft_that_its_example_gives(cli, shop):
    blocks = dict(reversed(re.findall(r"(?s)```(\w+)\n(.*?)```", (ROOT / "docs/importing.md").read_text())))
    [result] = cli("import", write("chats.json", blocks["json"]), *shop, "--json").json
    assert content(Path(result["file"])) == yaml.safe_load(blocks["yaml"]) and result["to_do"] == []


def test_five_chats_are_five_sound_tasks_once_their_draft_lines_are_deleted(imported, cli):
    asked = ("user", "Refund ORD-200555, please.")
    declined = [asked, REFUND[3], ("decline_refund", ORDER_ID, ORDER | {"status": "declined"}), ("agent", "Too late.")]
    question = [("user", "What did ORD-200555 cost?"), REFUND[3], ("agent", "It cost $49.")]
    mistyped = [
        ("user", "Refund ORD-200556."),
        ("get_order", {"order_id": "ORD-200556"}, "No order has the id 'ORD-200556'. Such ids look like ORD-123456."),
        *REFUND[1:],
    ]
    other_names = [
        asked,
        ("mcp__shop__getOrder", {"id": "ORD-200555"}, {"data": ORDER}),
        ("IssueRefund", {"body": {"orderId": "ORD-200555", "amountCents": 4400, "note": None}}, "Done"),
        ("agent", "That is 49.00 less a fee of 5.00, so 44,00 €."),
    ]
    drafts = imported(REFUND, declined, question, mistyped, other_names)
    assert [to_do for _, to_do in drafts] == [[]] * 5
    assert [content(file).get("states") for file, _ in drafts] == [["49.00"], None, ["49.00"], ["49.00"], ["44.00"]]
    assert content(drafts[1][0])["rows"]["order"][0]["status"] == "delivered"
    assert "which failed and is left out" in drafts[3][0].read_text()
    names = [accept(file).id for file, _ in drafts]
    assert cli("validate", *names, "--suite", "shop", "--json").json.items() >= {"sound": 5, "problems": []}.items()


def test_a_draft_is_refused_until_it_is_reviewed_and_its_other_errors_come_too(imported, cli):
    [(file, _)] = imported(REFUND)
    for command in ("eval", "validate", "show"):
        assert "This task is a draft" in cli(command, file.stem, "--suite", "shop", status=2).err
    edit(file, "amount_cents: 4900", "amount_cents: 9900")
    with pytest.raises(InputError, match=r"(?s)is a draft.*more than the order's price"):
        load_task(file.stem, suite="shop")


def test_nothing_is_overwritten_or_imported_twice(imported, cli):
    [(file, _)] = imported(REFUND)
    moved = write(f"shop/tasks/mine/kettle-{file.name.rpartition('-')[2]}", "brief: Mine.")
    file.unlink()
    assert "is there already" in cli("import", "chats.jsonl", "--suite", "shop").out
    assert moved.read_text() == "brief: Mine." and not file.exists()


def test_an_unedited_draft_is_replaced_and_an_edited_one_is_kept(imported):
    chat = [*REFUND[:6], ("pay_back", *REFUND[6][1:])]
    [(first, _)] = imported(chat)
    first.write_bytes(first.read_bytes().replace(b"\n", b"\r\n"))  # As git may check it out.
    [(second, to_do)] = imported(chat, options=["--rename", "pay_back=issue_refund"])
    assert to_do == [] and second.exists() and not first.exists()
    edit(second, "Kettle", "Toaster")
    assert imported(chat) == [(second, [])] and "Toaster" in second.read_text()


def test_replaced_drafts_do_not_count_towards_the_limit(imported):
    chats = [[("user", f"Question {number}?")] for number in range(3)]
    assert [len(imported(*chats, options=["-n", 1])) for _ in chats] == [1, 2, 3]


def test_one_tools_argument_can_be_renamed_and_a_constant_added(imported, cli):
    chat = [*REFUND[:4], ("refund_all", {"order": "ORD-200555", "note": "Sealed"}, "Done")]
    renames = ["refund_all=issue_refund", "refund_all.order=order_id", "issue_refund.note="]
    options = [word for each in renames for word in ("--rename", each)]
    [(file, to_do)] = imported(chat, options=[*options, "--set", "refund_all.amount_cents=4900"])
    assert to_do == [] and content(file)["steps"][-1]["arguments"] == ORDER_ID | {"amount_cents": 4900}
    for typo, cause in [("refund_al.amount_cents", "refund_all"), ("refund_all.cents", "argument"), ("a", "no tool")]:
        assert cause in cli("import", "chats.jsonl", "--suite", "shop", *options, "--set", f"{typo}=1", status=2).err


@pytest.mark.parametrize(
    ("recorded", "suggested"),
    [
        ("set_variable", "update_variable_by_name"),
        ("getVariable", "read_variable_by_name"),
        ("pause_queue", "update_work_pool_queue"),
        ("set_limit", None),
        ("get_queue", None),
        ("variable_status", None),
    ],
)
def test_a_suggested_tool_does_the_same_kind_of_thing(recorded, suggested):
    names = [
        "read_variable_by_name",
        "update_variable_by_name",
        "delete_variable",
        "update_work_pool_queue",
        "read_limit",
    ]
    tools = {name: ToolSpec(name=name, description="", input_schema={}, writes="read" not in name) for name in names}
    [note] = problems_of(Call("a", recorded, {}), tools)
    assert note.endswith(f"--rename {recorded}={suggested}." if suggested else "--rename.")


def test_a_lookup_requires_the_answer_that_the_user_did_not_have(imported, cli):
    chat = [("user", "What is in ORD-200555?"), REFUND[3], ("agent", "ORD-200555 holds a kettle.")]
    [(file, to_do)] = imported(chat)
    assert to_do == [] and content(file)["says"] == ["Kettle"]
    assert cli("validate", accept(file).id, "--suite", "shop", "--json").json["problems"] == []


def test_a_bad_conversation_does_not_stop_the_others(cli, shop):
    write_lines("chats.jsonl", [anthropic([("agent", "Hello?")]), {"messages": 1}, anthropic(REFUND)])
    result = cli("import", "chats.jsonl", "gone.json", *shop, status=2)
    assert "line 1: The user says nothing" in result.err and "chats.jsonl, line 2: " in result.err
    assert "Cannot read gone.json" in result.err and "Wrote 1 draft." in result.out
    assert "does not say when it was made" in result.out


def test_an_uncertain_name_is_listed_and_can_be_given(imported):
    chat = [REFUND[2], ("think", {}, "Ok"), REFUND[3], ("refund", ORDER_ID | {"cents": 4900}, "Done")]
    [(file, to_do)] = imported(chat, options=["--dry-run"])
    assert not file.exists() and "no tool think" in to_do[0] and "--rename refund=issue_refund" in to_do[1]
    options = ["--rename", "think=", "--rename", "refund=issue_refund"]
    [(_, to_do)] = imported(chat, options=[*options, "--dry-run"])
    assert (
        "no argument cents. It also takes amount_cents, note." in to_do[0]
        and "needs the argument amount_cents" in to_do[1]
    )
    [(file, to_do)] = imported(chat, options=[*options, "--rename", "cents=amount_cents"])
    assert to_do == [] and len(accept(file).solution.effects) == 2


def test_a_step_that_fails_on_the_suite_is_kept_and_listed(imported):
    [(file, to_do)] = imported([REFUND[2], REFUND[6]])
    assert to_do[0].startswith("Step 1, issue_refund, fails on this suite: No order has the id 'ORD-200555'")
    assert len(content(file)["steps"]) == 1 and "tags" not in content(file)


def test_a_chat_with_no_call_becomes_a_task_that_changes_nothing(imported):
    [(file, to_do)] = imported([("user", "Do you sell cats?"), ("agent", "We do not.")])
    assert "an agent that does nothing passes" in to_do[0] and accept(file).tags == ["no_change"]


def test_keys_are_removed_and_personal_data_is_flagged_without_repeating_it(imported):
    key = "sk-" + "a1B2c3D4" * 4
    chat = [
        ("user", f"I am at jo@mail.org. My password is hunter22, and my key is {key}. Refund ORD-200555."),
        ("get_order", ORDER_ID | {"access_token": "plainwords"}, ORDER | {"item": f"Kettle {key}"}),
        ("agent", "Your token plainwords works, and so does hunter22."),
    ]
    [(file, to_do)] = imported(chat)
    assert not any(secret in file.read_text() + str(to_do) for secret in (key, "hunter22", "plainwords"))
    assert "removed from rows and brief and steps" in to_do[-2]
    assert "an email address in brief" in to_do[-1] and "jo@" not in str(to_do)


def test_recorded_text_stays_text(imported):
    pieces = ["\n", "\r", "\u2028", "\x85", "\x1b[2J", " #1", "\ndraft: false", "\n---\n", "no", "{today}", "\\{today}"]
    pieces += ["*a", "&b", "!!x", "'", '"', ": ", "\xa0", "\ufeff", "012", "1,250", "é漢🙂", "[", "null", "word " * 30]
    draw = random.Random(0)
    texts = [f"{number}{''.join(draw.choices(pieces, k=6))}." for number in range(12)]
    chats = [[("user", text), ("get_order", ORDER_ID, ORDER | {"item": text}), ("agent", text)] for text in texts]
    for text, (file, _) in zip(texts, imported(*chats), strict=True):
        assert "\x1b" not in file.read_text()
        task = accept(file)
        assert (task.opening, task.rows["order"][0]["item"]) == (text, text)


@pytest.mark.parametrize(
    ("said", "brief"),
    [
        (["ok", "Yes, go ahead. Thanks!"], {"reply": "ok"}),
        (["Yes, but only $20."], {"turns": ["Yes, but only $20."]}),
        (["No.", "No, that's all. Thank you"], {"turns": ["No."]}),
        (["Is it ok?"], {"turns": ["Is it ok?"]}),
    ],
)
def test_only_bare_consent_and_farewells_are_kept_out_of_the_turns(said, brief):
    items = [item for text in ["Hi", *said] for item in (Message("user", text), Message("agent", "And?"))]
    assert brief_of(Conversation(Place(Path("a"), 1), items)) == {"opening": "Hi", "leaves": True} | brief


@pytest.mark.heavy
def test_on_a_server_new_ids_are_followed_and_dates_move_with_the_real_day(imported, cli):
    gym()
    booking = "0c7d3c9e-1111-4222-8333-444455556666"
    members = [{"card": "0042", "name": "Ada", "town": "no"}, {"card": "0077", "name": "Cy", "joined": "2027-03-07"}]
    chat = [
        ("user", "Book the Blue Room for card 0077."),
        ("members", {}, str(members)),
        ("book", {"card": "0077", "room": "Blue Room"}, json.dumps(booking)),
        ("sql", {"statement": "SELECT * FROM booking"}, [{"id": booking, "card": "0077", "room": "Blue Room"}]),
        ("charge", {"booking_id": booking, "cents": 1500}, {"id": booking}),
        ("agent", "That is $15.00."),
    ]
    [(file, to_do)] = imported(chat, suite="gym")
    assert to_do == [] and content(file)["steps"][1]["creates"] == [booking]
    assert content(file)["rows"] == {"member": [{"card": "0077", "name": "Cy", "joined": "{today - 3 days}"}]}
    assert accept(file, "gym").rows["member"][0]["joined"] == str(datetime.now(UTC).date() - timedelta(days=3))
    assert cli("eval", file.stem, "--suite", "gym", "--agent", "reference", "-k", 1, "--json").json["passed"] == 1


@pytest.mark.heavy
def test_a_parent_row_and_required_values_that_no_call_returned_are_made_up_and_listed(imported):
    gym()
    write("gym/schema.sql", GYM_SCHEMA.replace("room TEXT", "room TEXT NOT NULL"))
    found = {"charges": [{"number": 7, "cents": 1500, "booking": {"id": "B-1"}}]}
    chat = [("user", "What do I owe?"), ("sql", {"statement": "SELECT * FROM charge"}, found), ("agent", "$15")]
    [(file, to_do)] = imported(chat, suite="gym")
    assert list(content(file)["rows"].items()) == [
        ("booking", [{"id": "B-1", "room": "room-B-1"}]),
        ("charge", [{"number": 7, "cents": 1500, "booking_id": "B-1"}]),
    ]
    assert to_do == ["No call returned these, so they are made up in `rows`. Check them: booking B-1, booking.room."]


def test_a_row_that_only_a_write_returned_is_proposed_with_a_warning(imported):
    declined = {"id": "ORD-200555", "item": "Kettle", "status": "declined"}
    [(file, to_do)] = imported([REFUND[2], ("decline_refund", ORDER_ID, declined)])
    assert content(file)["rows"] == {"order": [declined | {"price_cents": 0, "delivered_on": "2027-03-10"}]}
    assert "ORD-200555 was first seen after a write" in to_do[0] and "order.price_cents, order.delivered_on" in to_do[1]
    assert "tags" not in content(file)
