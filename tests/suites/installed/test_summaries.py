"""A listing of cached tasks reads none of them, and shows what reading them would."""

import os
from pathlib import Path

import pytest

from thinkingbox import Task, load_task, task_ids, task_tokens

LIST = ("tasks", "--suite", "acme", "--jsonl", "--workers", 1)


def lengths(line):
    return {"prompt": line["prompt_tokens"], "completion": line["completion_tokens"]}


@pytest.fixture
def listed(acme):
    acme.list_anew()


@pytest.mark.parametrize("flags", [(), ("--fresh", "secret")])
def test_a_second_listing_reads_no_task(listed, cli, monkeypatch, flags):
    whole = cli(*LIST, *flags, "--solutions").lines
    first = cli(*LIST, *flags).lines
    assert all(short.items() <= long.items() for short, long in zip(first, whole, strict=True))
    monkeypatch.delattr(Task, "from_plain")
    assert cli(*LIST, *flags).lines == first


def test_tasks_that_a_run_has_built_are_listed_without_being_read(listed, cli, monkeypatch):
    tasks = [load_task(task_id) for task_id in task_ids(suite="acme")]
    monkeypatch.delattr(Task, "from_plain")
    assert list(map(lengths, cli(*LIST).lines)) == [task_tokens(task).plain() for task in tasks]


def test_a_task_that_has_changed_is_measured_and_not_looked_up(listed, acme, cli):
    before = cli(*LIST).lines[0]["prompt_tokens"]
    source = acme.package / "__init__.py"
    source.write_text(source.read_text().replace("You work at", "Be kind. " * 50 + "You work at"))
    acme.restart()
    assert cli(*LIST).lines[0]["prompt_tokens"] == before + 150


def test_a_damaged_summary_is_made_again(listed, cli):
    before = cli(*LIST).lines
    files = list(Path(os.environ["THINKINGBOX_CACHE"]).rglob("*.summary"))
    for file in files:
        file.write_bytes(b"damaged")
    assert files and cli(*LIST).lines == before


def test_the_table_shows_the_lengths(listed, cli):
    first = cli(*LIST).lines[0]
    row = cli("tasks", "--suite", "acme").out.splitlines()[1]
    assert row.split()[2:4] == [f"{count:,}" for count in lengths(first).values()]
