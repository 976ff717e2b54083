"""Writes a tiny benchmark in the format of microsoft/thinkingbox-data, with a stand-in for its harness beside it."""

import shutil
import sys
from pathlib import Path

from tests.support.suites import SUPPORT

BENCH = "thinkingbox-bench:data"
SUITE, BOTH, RUBRIC = ("--suite", BENCH), "depot-test_hold_001", "depot-test_hold_002"
_USER = """
def _sanitize_content(content):
    replacements = {"<DONE>": "[mark]"}

def _clean_response_content(content):
    return content or "No idea."

SYSTEM_PROMPT = "Be the customer."
USER_PROMPT = "{transcript}|{user_context}|{last_assistant_message}"
raise SystemExit("This file is only ever read.")
"""
_JUDGE = """
SYSTEM_TEXT_YESNO = "Be the judge."
USER_TEXT_YESNO = "{message}|{question}"
"""


def check_out(monkeypatch):
    shutil.copytree(SUPPORT / "depot", "data")
    monkeypatch.setenv("THINKINGBOX_BENCH_PYTHON", sys.executable)
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.delenv("TYPESENSE_API_KEY", raising=False)


def clone_harness(place="thinkingbox"):
    common = Path(place, "thinkingbox", "common")
    common.mkdir(parents=True)
    (common / "user_simulated_answer.py").write_text(_USER)
    (common / "judge.py").write_text(_JUDGE)


def with_models(cli, endpoint, side, task, *flags, status=0):
    models = (*endpoint.flags, *side.flags_as("user"))
    return cli("eval", task, *SUITE, "-k", 1, "-o", "run", *models, *flags, status=status)
