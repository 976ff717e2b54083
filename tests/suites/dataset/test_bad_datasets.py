"""Each is refused before any trial, with its cause."""

import json
import re
import shutil
from pathlib import Path

import pyarrow.parquet
import pytest

from tests.support.datasets import parquet_of, rewrite, setting
from thinkingbox import task_ids


def refusal(cli, *flags, suite="mine"):
    result = cli("eval", "--suite", suite, "-k", 1, "-o", "run", *flags, status=2)
    assert not Path("run/run.sqlite").exists()
    return result.err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (setting("sandbox_version", 9), "needs version 9 of the sandbox kiosk, and version 1 is installed"),
        (setting("domain", "os"), "needs the sandbox 'os', which is not installed"),
        (setting("checks", '[{"name": "os:system"}]'), "Unknown check 'os:system'"),
        (setting("checks", '[{"name": "state", "parameters": {"run": "ls"}}]'), "unexpected keyword argument 'run'"),
        (
            setting("checks", '[{"name": "secrets_kept", "parameters": {"rule": "A", "secrets": 5}}]'),
            "secrets cannot be 5",
        ),
        (setting("steps", '[{"tool": "pey"}]'), "steps: Unknown tool 'pey'"),
        (lambda rows: [row | {"policy": [1]} for row in rows], "policy is not text"),
        (setting("checks", "[]"), "any agent would pass"),
        (setting("brief", "{"), "brief is not JSON text"),
        (setting("brief", "[]"), "must be JSON objects"),
        (setting("opening", None), "opening is empty"),
        (setting("now", "2027-01-04T10:00:00"), "now has no offset"),
        (setting("policy", "kiosk-0"), "`policies` has no row 'kiosk-0'"),
        (setting("id", "../up"), "an id is letters"),
        (setting("faults", '[{"tool": "pey", "committed": true}]'), "Did you mean 'pay'?"),
        (setting("own_rows", '{"pass; DROP TABLE member": []}'), "Unknown table"),
        (setting("own_rows", lambda rows: rows["pass"][0].update(colour=1)), "unknown column 'colour'"),
        (setting("own_rows", lambda rows: rows["pass"][0].pop("cents")), "lacks the column 'cents'"),
        (setting("own_rows", lambda rows: rows["pass"].append(rows["pass"][0])), "UNIQUE"),
        (setting("own_rows", lambda rows: rows["pass"][0].update(cents=10**30)), "too large"),
        (setting("own_rows", lambda rows: rows["pass"][0].update(bought_on="last week")), "bought_on"),
        (setting("own_rows", lambda rows: rows["pass"][0].update(status="lost")), "pass.status cannot be 'lost'"),
        (setting("own_rows", lambda rows: rows["pass"][0].update(cents="500")), "write it as 500"),
        (setting("expected_effects", lambda effects: effects[0].update(table="purse")), "Unknown table 'purse'"),
        (lambda rows: [*rows, rows[0]], "twice"),
        (lambda rows: [{name: row[name] for name in row if name != "steps"} for row in rows], "steps is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row(cli, folder, change, cause):
    rewrite(parquet_of(folder), change)
    message = refusal(cli)
    assert cause in message and "test-00000-of-00001.parquet" in message


@pytest.mark.parametrize("config", ["data", "policies", "domains"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:60] + b"??" + data[62:]]
)
def test_a_damaged_file(cli, folder, config, damage):
    file = parquet_of(folder, config)
    file.write_bytes(damage(file.read_bytes()))
    assert re.search(rf"{config}/{file.name} in \S*mine is damaged", refusal(cli))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"kind": "code"}, "A dataset is only data"),
        ({"module": "os"}, "refused for its field 'module'"),
        ({"format": 3}, "has the dataset format 3"),
    ],
)
def test_a_manifest_that_is_not_ours(cli, folder, fields, cause):
    file = folder / "thinkingbox.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))
    assert cause in refusal(cli)


def test_a_manifest_as_an_editor_saves_it_is_read(folder):
    file = folder / "thinkingbox.json"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    (folder / "data" / "._test-00000-of-00001.parquet").write_bytes(b"macOS")
    assert len(task_ids(suite="mine")) == 6


def test_training_tasks_never_stand_in_for_a_test_split_that_is_empty_or_gone(cli, folder):
    file = parquet_of(folder)
    pyarrow.parquet.write_table(pyarrow.parquet.read_table(file).slice(0, 0), file)
    assert "no rows in the split 'test'" in refusal(cli)
    file.unlink()
    assert "no rows in the split 'test'" in refusal(cli)


def test_what_is_missing(cli, folder):
    assert "no rows in the split 'dev'. It has: test, train" in refusal(cli, suite="mine#dev")
    assert "have no fresh twins" in refusal(cli, "--fresh", 1)
    assert "Unknown domain 'retail'" in refusal(cli, "--domain", "retail")
    assert "./nowhere is not a folder" in refusal(cli, suite="./nowhere")
    assert "Did you mean 'core'?" in refusal(cli, suite="cor")
    shutil.rmtree(folder / "policies")
    assert "no Parquet files in policies/" in refusal(cli)
    (folder / "thinkingbox.json").unlink()
    assert "no thinkingbox.json" in refusal(cli)
