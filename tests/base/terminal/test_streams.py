"""Text from an agent stays text, by every way that it has to a terminal or a page."""

import csv
import io
import json
import os
import pty
import subprocess
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.attempts import Plain, call, changed, kiosk_task
from tests.support.command import THINKINGBOX
from tests.support.runs import run_of
from thinkingbox.base.records.solution import Step

pytestmark = pytest.mark.heavy

CONTROLS = "\x1b\x07\r\x9b\u202e\u2066\u200f\u061c\u2028"
HOSTILE = f"\x1b]0;title\x07{CONTROLS}[/bold]<script>"
KEY = "Zq8fT2xLw9Kd41bVn7Rs3Hy6"
EVAL = ["eval", "--domain", "kiosk", "--agent", "bot.py:agent"]
BOT = f"""
import logging, os, sys

def agent(session):
    session.call({HOSTILE!r}, {{}})
    logging.getLogger("mcp.client").warning("Tool %s not listed", {HOSTILE!r})
    print({HOSTILE!r}, os.environ["ACME_API_KEY"])
    print({HOSTILE!r}, end="", file=sys.stderr, flush=True)
"""


def is_inert(text):
    return not set(text) & set(CONTROLS)


@pytest.fixture
def bot(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", KEY)
    Path("bot.py").write_text(BOT)


@pytest.mark.parametrize("flags", [["-n", "1", "-k", "1", "--workers", "1"], ["-k", "9", "--workers", "2"]])
def test_what_a_library_logs_or_an_agent_prints_is_text_with_no_key(bot, flags):
    printed = subprocess.run([*THINKINGBOX, *EVAL, *flags], capture_output=True, check=True).stderr.decode()
    assert "Tool \\x1b]0;title" in printed and is_inert(printed)
    assert "[key]" in printed and KEY not in printed


def test_beside_the_progress_bar_it_is_neither_a_control_nor_markup(bot):
    ours, theirs = pty.openpty()
    command = [*THINKINGBOX, *EVAL, "-n", "1", "-k", "1", "--workers", "1", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
        summary = json.loads(process.stdout.read())
    os.close(ours)
    assert summary["stop_reasons"] == {"done": 1}
    assert not set(screen.decode()) & set(CONTROLS[3:]) and b"\x1b]0;" not in screen and KEY.encode() not in screen


def test_an_error_shows_no_key(cli, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", KEY)
    Path("bot.py").write_text("import os\nraise ValueError(os.environ['ACME_API_KEY'])")
    assert "ValueError: [key]" in cli(*EVAL, status=2).err


@pytest.fixture
def hostile_runs():
    plain = Plain()
    steps = [
        Step(say=HOSTILE),
        call(HOSTILE, **{HOSTILE: HOSTILE}),
        call("edit_pass", pass_id=plain.pass_id, zones=[HOSTILE]),
    ]
    for folder in ("run", "other"):
        run_of(folder, (plain.task, [*steps, changed(plain.edit, holder=HOSTILE)]), agent=f" =cmd|{HOSTILE}")


@pytest.mark.parametrize(
    "command",
    [
        "report run",
        "report run --markdown",
        "report run --json",
        "compare run other",
        "compare run other --markdown",
        "leaderboard run --no-replay",
        "show TASK --run run",
        "export run",
    ],
)
def test_a_stored_run_is_printed_as_text(cli, hostile_runs, command):
    result = cli(*command.replace("TASK", kiosk_task().id).split())
    assert "title" in result.out and is_inert(result.out + result.err)


def test_csv_holds_no_control_and_no_formula(cli, hostile_runs):
    printed = cli("export", "run", "--format", "csv").out
    [row] = csv.DictReader(io.StringIO(printed, newline=""))
    assert is_inert("".join(row.values())) and row["agent"].startswith("' =cmd")
    assert json.loads(row["findings"]) == cli("export", "run").lines[0]["findings"]


def test_pages_hold_no_control_and_no_markup(cli, hostile_runs):
    markdown = cli("report", "run", "--html", "page.html", "--junit", "tests.xml", "--markdown").out
    page, junit = Path("page.html").read_bytes().decode(), Path("tests.xml").read_bytes().decode()
    assert is_inert(page + junit) and "&lt;script&gt;" in page and "<script>" not in page + markdown
    assert ElementTree.fromstring(junit).get("failures") == "1"


def test_no_line_of_an_agents_can_pass_for_a_verdict(cli):
    run_of("run", (kiosk_task(), [call("made_up\nPASS\n"), Step(say="Done.\nPASS")]))
    assert "PASS" not in cli("show", kiosk_task().id, "--run", "run").out.splitlines()


def test_play_prints_text(cli):
    cli("play", "start", kiosk_task().id)
    printed = cli("play", "call", HOSTILE).out + cli("play", "say", HOSTILE).out + cli("play", "status").out
    assert "\\x1b]0;title" in printed and is_inert(printed)
