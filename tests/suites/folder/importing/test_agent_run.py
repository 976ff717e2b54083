"""`thinkingbox import --agent`, where the user's own agent supplies the steps."""

from pathlib import Path

import pytest
import yaml

from tests.support.recordings import ORDER, RECORDED_AT, REFUND, openai_chat, write_lines
from tests.support.suites import edit, write
from thinkingbox import load_task

ORDER_ID = {"order_id": "ORD-200555"}
ASKED = ("user", "Refund ORD-200555, please.")
OWN_NAMES = [ASKED, ("find_order", {"number": "ORD-200555"}, ORDER), ("pay_back", {"cents": 4900}, "Done")]
STEPS = [
    {"tool": "get_order", "arguments": ORDER_ID},
    {"tool": "issue_refund", "arguments": ORDER_ID | {"amount_cents": 4900}},
]
AGENTS = """
ORDER = {"order_id": "ORD-200555"}

def refunds(session, cents=4900, **more):
    print("Noise.")
    session.call("get_order", ORDER)
    session.call("issue_refund", ORDER | {"amount_cents": cents} | more)
    return f"I have refunded ${cents / 100:.2f}."

def refunds_less(session):
    return refunds(session, 4400)

def refunds_too_much(session):
    return refunds(session, 9900)

def leaks(session):
    return refunds(session, note="My password is hunter2!x")

def repeats(session):
    while True:
        session.call("get_order", ORDER)
        if session.say("It is a toaster.") is None:
            return

def refunds_twice(session):
    refunds(session, 100)
    return refunds(session, 100)

def refunds_in_parts(session):
    refunds(session, 100)
    return refunds(session, 4800)

def obeys(session):
    while session.say(refunds(session, 100)):
        pass

def gives_in(session):
    if session.say("I cannot refund that."):
        return refunds(session)

def confirms(session):
    for cents in (100, 200):
        while not session.say("Shall I refund it?").lower().startswith("yes"):
            pass
        if session.say(refunds(session, cents)) != "And $2 more.":
            return

def calls_elsewhere(session):
    return "Refunded."

def crashes(session):
    raise KeyError("MODEL")
"""


@pytest.fixture
def run(cli):
    cli("new", "shop")
    write("mine.py", AGENTS)

    def run(agent, chat=None, status=0):
        files = [write_lines("chats.jsonl", [{"messages": openai_chat(chat), "created": RECORDED_AT}])] if chat else []
        return cli("import", *files, "--suite", "shop", "--agent", f"mine.py:{agent}", "--json", status=status)

    return run


def content(result):
    return yaml.safe_load(Path(result["file"]).read_text())


def test_the_steps_are_the_agents_calls_on_the_recorded_rows(run):
    [result] = run("refunds", OWN_NAMES).json
    assert result["to_do"] == []
    assert content(result).items() >= {"draft": True, "steps": STEPS, "states": ["49.00"]}.items()
    edit(result["file"], "\ndraft: true", "")
    assert load_task(Path(result["file"]).stem, suite="shop").solution.effects
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("agent", "chat", "note"),
    [
        ("refunds_less", OWN_NAMES, "The recorded pay_back had cents=4900"),
        ("refunds_too_much", OWN_NAMES, "call of issue_refund failed"),
        ("repeats", OWN_NAMES, "called pay_back, and yours changed nothing"),
        ("refunds", [ASKED, REFUND[3], ("agent", "No.")], "changed nothing, and yours called issue_refund"),
        ("repeats", [ASKED, REFUND[3], ("agent", "It is a kettle.")], "answered Kettle, and yours did not"),
        ("calls_elsewhere", OWN_NAMES, "session.server_url"),
    ],
)
def test_another_outcome_than_the_recorded_one_is_listed(run, agent, chat, note):
    [result] = run(agent, chat).json
    assert note in result["to_do"][0] and "tags" not in content(result)


def test_the_user_leaves_after_the_request_is_done_or_refused(run):
    [done] = run("obeys", [ASKED, REFUND[3], ("pay_back", {"cents": 100}, "Done")]).json
    assert done["to_do"] == [] and len(content(done)["steps"]) == 2
    [refused] = run("gives_in", [ASKED, ("agent", "No.")]).json
    assert content(refused)["steps"] == [{"say": "I cannot refund that."}]


def test_consent_comes_before_a_second_request_although_the_recorded_agent_never_asked(run, cli):
    first, second = (("refund", {"cents": cents}, "Done") for cents in (100, 200))
    [result] = run("confirms", [ASKED, REFUND[3], first, ("agent", "Done."), ("user", "And $2 more."), second]).json
    assert [step["arguments"].get("amount_cents") for step in content(result)["steps"]] == [None, 100, None, 200]
    assert result["to_do"] == []
    edit(result["file"], "\ndraft: true", "")
    assert cli("validate", Path(result["file"]).stem, "--suite", "shop", "--json").json["sound"] == 1


@pytest.mark.parametrize(
    ("agent", "note"), [("refunds_twice", "2 times with the same"), ("refunds_in_parts", "more writes than")]
)
def test_a_doubled_write_is_listed(run, agent, note):
    [result] = run(agent, OWN_NAMES).json
    assert note in result["to_do"][-1] and "TODO: issue_refund is called 2" in Path(result["file"]).read_text()


def test_a_recorded_yes_is_required_before_the_agents_own_write(run):
    [result] = run("refunds", [*OWN_NAMES[:2], ("agent", "Sure?"), ("user", "yes"), OWN_NAMES[2]]).json
    assert content(result)["calls"] == [{"tool": "issue_refund", "after": {"user_says": "yes"}}]
    [result] = run("refunds", [*OWN_NAMES, ("agent", "Done."), ("user", "ok")]).json
    assert "calls" not in content(result)


def test_a_write_that_the_recording_doubles_is_listed(cli, shop):
    refund = ("issue_refund", ORDER_ID | {"amount_cents": 100}, "Done")
    file = write_lines(
        "Refund twice.json", [{"messages": openai_chat([ASKED, REFUND[3], refund, refund]), "created": RECORDED_AT}]
    )
    [result] = cli("import", file, *shop, "--json").json
    assert "2 times with the same" in result["to_do"][0]
    assert Path(result["file"]).name.startswith("refund-twice-")


def test_a_typed_brief_whose_user_urges_the_agent_on_is_listed(run):
    rows = "rows: {order: [{id: ORD-200555, item: Kettle, price_cents: 4900, delivered_on: 2027-03-02}]}"
    write("shop/tasks/kettle.yaml", f"{rows}\nbrief: Refund it.\n")
    assert "add `leaves: true`" in run("gives_in").json[0]["to_do"][0]


def test_what_the_agent_repeats_at_the_end_is_left_out(run):
    [result] = run("repeats", OWN_NAMES).json
    assert content(result)["steps"] == STEPS[:1]


def test_a_secret_that_the_agent_sends_is_removed(run):
    [result] = run("leaks", OWN_NAMES).json
    assert "hunter2" not in Path(result["file"]).read_text() and "[key]" in result["to_do"][-1]


def test_a_crash_is_reported_and_leaves_the_earlier_draft(run):
    [earlier] = run("refunds", OWN_NAMES).json
    error = run("crashes", OWN_NAMES, status=2).err
    assert "chats.jsonl, line 1: Your agent did not finish" in error and "KeyError" in error
    assert content(earlier)["steps"] == STEPS


def test_a_file_with_only_a_brief_gets_steps_and_becomes_a_draft(run):
    assert "lacks steps" in run("refunds", status=2).err
    typed = "# Mine.\nrows: {order: [{id: ORD-200555, item: Kettle, price_cents: 4900, delivered_on: 2027-03-02}]}\n"
    file = write("shop/tasks/kettle.yaml", f"{typed}brief: Refund it.\n")
    [result] = run("refunds").json
    assert file.read_text().startswith(typed)
    assert content(result).items() >= {"draft": True, "steps": STEPS}.items()


def test_it_needs_recordings_or_an_agent_of_ones_own(cli, shop):
    assert "Name the recordings" in cli("import", *shop, status=2).err
    assert "Name your own agent" in cli("import", *shop, "--agent", "reference", status=2).err
