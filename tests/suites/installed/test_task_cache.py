"""The cache never gives a task that the code would no longer build, and deletes only its own files."""

import os
import time
from pathlib import Path

from tests.support.suites import edit
from thinkingbox import load_task, task_ids
from thinkingbox.domain.generation import manifest

ROLE = '"You work at the refund desk of an online shop."'


def role():
    return load_task(task_ids(domains=["acme"])[0]).setting.role


def test_a_domains_json_data_is_a_part_of_its_code(acme):
    edit(acme.package / "__init__.py", ROLE, 'Path(__file__).with_name("role.json").read_text()')
    for text in ("[1]", "[2]"):
        (acme.package / "role.json").write_text(text)
        acme.restart()
        assert text in role()


def test_two_files_that_swap_their_contents_are_a_change(acme):
    edit(acme.package / "__init__.py", ROLE, 'Path(__file__).with_name("a.txt").read_text()')
    for used, other in [("First.", "Second."), ("Second.", "First.")]:
        (acme.package / "a.txt").write_text(used)
        (acme.package / "b.txt").write_text(other)
        acme.restart()
        assert used in role()


def test_a_lone_module_may_import_its_neighbour(acme):
    site = acme.package.parent
    edit(acme.package / "__init__.py", ROLE, '__import__("acme_fees").ROLE')
    (acme.package / "__init__.py").rename(site / "acme.py")
    (acme.package / "policy.md").rename(site / "policy.md")
    acme.package.rmdir()
    for text in ("First.", "Second."):
        (site / "acme_fees.py").write_text(f"ROLE = {text!r}")
        acme.restart()
        assert text in role()


def test_code_that_was_edited_after_its_import_leaves_no_old_task_behind(acme):
    task_ids(domains=["acme"])
    edit(acme.package / "__init__.py", ROLE, '"You have a new role."')
    os.utime(acme.package / "__init__.py", (time.time(), time.time()))  # The system's own stamp may lag by a tick.
    assert "refund desk" in role()
    acme.restart()
    assert "a new role" in role()


def test_another_manifest_is_not_given_the_tasks_of_the_last(acme):
    """Here the manifest is outside the package, so the code's fingerprint stays the same."""
    acme.list_in_sample(2)
    acme.manifest = acme.manifest.rename(acme.package.parent / "acme.json")
    edit(acme.package / "__init__.py", 'with_name("acme.json")', 'parents[1] / "acme.json"')
    acme.restart()
    before = acme.names()
    listed = manifest.read_manifest(acme.manifest)
    part = listed.domains["acme"]
    backwards = dict(zip(part.ids.variants, reversed(part.ids.variants.values()), strict=True))
    listed.domains["acme"] = part.model_copy(
        update={"ids": part.ids.model_copy(update={"variants": backwards}).sealed()}
    )
    acme.list_in(listed.model_dump_json())
    assert acme.names() == backwards != before


def test_old_versions_are_pruned_and_nothing_else_is(acme):
    root = Path(os.environ["THINKINGBOX_CACHE"])
    folders = [root / f"tasks-{number:016}" for number in range(14)]
    for age, folder in enumerate(folders):
        folder.mkdir(parents=True)
        (folder / f"{'a' * 16}.task").touch()
        if age == 0:
            (folder / "notes.txt").write_text("Mine.")
        os.utime(folder, (age, age))
    role()
    assert [file.name for file in folders[0].iterdir()] == ["notes.txt"]
    assert [folder.exists() for folder in folders[1:]] == [False] * 2 + [True] * 11
