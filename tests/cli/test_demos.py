"""`thinkingbox demos`."""

import json
from pathlib import Path

import pytest

from tests.support.demos import calls_in, replay
from thinkingbox.domain.generation.build_task import build_without_flips
from thinkingbox.runner.demos import drawing
from thinkingbox.runner.demos.player import NotDemonstrated
from thinkingbox.suites.installed.catalog import draw_of

RAILWAY = ("--domain", "railway", "--workers", 1)


def test_the_rows_of_the_file_pass_when_replayed(cli):
    assert "written: 2." in cli("demos", "-n", 2, *RAILWAY, "-o", "demos.jsonl").err
    rows = list(map(json.loads, Path("demos.jsonl").read_text().splitlines()))
    assert [replay(row, build_without_flips(draw_of(row["task"]))).outcome for row in rows] == ["pass", "pass"]
    assert {row["source"] for row in rows} == {"scripted"}


def test_a_file_is_not_overwritten(cli):
    Path("demos.jsonl").write_text("mine")
    cli("demos", "-n", 1, *RAILWAY, "-o", "demos.jsonl", status=2)
    assert Path("demos.jsonl").read_text() == "mine"


def test_a_draw_that_cannot_be_demonstrated_is_reported_and_not_replaced(cli, monkeypatch):
    demonstrate = drawing.demonstrate

    async def fail_the_first(draw, *rest):
        if draw.id == "railway-train-0-1":
            raise NotDemonstrated("It does not pass.")
        return await demonstrate(draw, *rest)

    monkeypatch.setattr(drawing, "demonstrate", fail_the_first)
    result = cli("demos", "-n", 2, *RAILWAY, status=1)
    assert len(result.lines) == 1
    assert "railway-train-0-1 cannot be demonstrated. It does not pass." in result.err


def test_drawing_stops_when_nothing_fits(cli, monkeypatch):
    monkeypatch.setattr(drawing, "_FEWEST_DRAWS_IN_VAIN", 1)
    assert "Allow more" in cli("demos", "-n", 1, "railway-001", *RAILWAY, "--max-tokens", 512, status=2).err


def test_a_folder_suite_is_demonstrated_from_its_scenarios(cli, shop):
    [row] = cli("demos", "-n", 1, *shop).lines
    assert row["task"].startswith("shop-train-0-")
    assert "search_policy" in [tool for tool, *_ in calls_in(row)]


@pytest.mark.slow
def test_workers_write_the_same_file(cli):
    selection = ("demos", "-n", 40, "--suite", "dual")
    assert cli(*selection, "--workers", 2).out == cli(*selection, "--workers", 1).out
