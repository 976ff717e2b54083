"""The examples in the docs run, and the command reference is current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import thinkingbox
from tests.support.command import THINKINGBOX
from thinkingbox.cli.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_domain_in_the_authoring_guide_validates(tmp_path):
    [policy], [code], [points] = (blocks("docs/authoring.md", kind) for kind in ("markdown", "python", "toml"))
    Path("policy.md").write_text(policy)
    Path("library.py").write_text(code)
    Path("library-1.dist-info").mkdir()
    Path("library-1.dist-info/METADATA").write_text("Name: library\nVersion: 1\n")
    Path("library-1.dist-info/entry_points.txt").write_text(
        points.replace("project.entry-points.", "").replace('"', "")
    )
    command = [*THINKINGBOX, "validate", "--domain", "library"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True, check=False
    )
    assert "2 of 2 tasks sound, 0 problems" in done.stdout, done


@pytest.mark.parametrize("page", ["docs/python.md", "docs/agents.md"])
def test_a_python_example_prints_what_the_page_says(page):
    [code], [printed] = blocks(page, "python"), blocks(page, "text")
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == printed


@pytest.mark.slow
def test_the_default_run_prints_what_the_pages_say(cli):
    [printed] = blocks("README.md", "text")
    assert printed in cli("eval", "--trials", 20).out
    short = cli("eval", "--stop-on-fail", "--json").json
    assert f"runs {short['passed'] + short['failed']:,} of the 10,000" in (ROOT / "docs/runs.md").read_text("utf-8")


def test_every_public_name_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in thinkingbox.__all__ if not re.search(rf"`@?{name}\b", text)] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text(encoding="utf-8") == reference(), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
