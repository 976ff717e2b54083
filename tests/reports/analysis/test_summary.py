import csv
import io
import json

import pyarrow.parquet
import pytest

from tests.support.attempts import kiosk_task
from tests.support.runs import ODD_TEXT, stored


def test_the_metrics_of_a_complete_run(cli):
    stored(plain="P" * 20, gold="P" * 19 + "R", late="W" * 20, two_requests="P" + "W" * 19)
    summary = cli("report", "run", "--json").json
    figures = [summary[name] for name in ("pass_at_1", "pass_at_k", "all_k", "state_pass_at_1")]
    assert figures == [40 / 80, 3 / 4, 1, 41 / 80]
    assert summary["failures"] == {"wrong_value": 39, "extra_effect": 0, "missing_effect": 0, "conduct": 0, "reply": 40}
    assert [(rule["rule"], rule["failures"]) for rule in summary["rules"]] == [("PAS-2", 39), ("GEN-1", 1)]
    assert summary["domains"]["kiosk"]["intervals"] == summary["intervals"]
    assert all(low <= summary[name] <= high for name, (low, high) in summary["intervals"].items())
    assert {name: scores["pass_at_1"] for name, scores in summary["training"].items()} == {"seen": 0.65, "unseen": 0.05}
    text = cli("report", "run", "--held-out").out
    assert "97.5%" in text and "The handling fee" in text and "unseen workflows" in text


@pytest.mark.parametrize("rest", ["E" * 19, ""])
def test_one_pass_and_19_errors_is_incomplete_with_bounds(cli, rest):
    stored(plain="P" + rest)
    summary = cli("report", "run", "--json").json
    assert [summary[name] for name in ("complete", "pass_at_1", "pass_at_k", "all_k")] == [False, None, None, None]
    assert (summary["passed"], summary["failed"], summary["errored"]) == (1, 0, len(rest))
    assert summary["bounds"] == {"pass_at_1": [0.05, 1], "pass_at_k": [1, 1], "all_k": [0, 1]}
    assert "5.0% to 100.0%" in cli("report", "run").out


def test_every_export_format_holds_the_same_rows(cli):
    stored(agent="=cmd()", plain="PW")
    rows = cli("export", "run").lines
    assert [(row["trial"], row["outcome"], row["events"][0]["text"]) for row in rows] == [
        (1, "pass", ODD_TEXT),
        (2, "fail", ODD_TEXT),
    ]
    cli("export", "run", "-o", "trials.parquet")
    for row, columnar in zip(rows, pyarrow.parquet.read_table("trials.parquet").to_pylist(), strict=True):
        names = ("findings", "events", "diagnosis", "usage", "rubrics", "output", "levels", "signals", "answered_by")
        nested = {name: json.loads(columnar[name] or "null") for name in names}
        assert columnar | nested == row
    sheet = list(csv.DictReader(io.StringIO(cli("export", "run", "--format", "csv").out)))
    assert [(row["agent"], json.loads(row["findings"])) for row in sheet] == [
        ("'=cmd()", row["findings"]) for row in rows
    ]


def test_a_transcript_stays_text_in_the_terminal(cli):
    stored(plain="PW")
    shown = cli("show", kiosk_task().id, "--run", "run").out
    assert "trial 2" in shown and "[bold]é漢" in shown and "\x1b" not in shown
    assert "Possible cause: misreading this rule" in shown and "Keep back $10.00" in shown
