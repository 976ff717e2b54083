"""The examples in the docs run, and the command reference is current."""

import os
import re
import shlex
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


def tutorial():
    """Each block's language and text, and the file that the sentence above it names."""
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    return re.findall(r"(?:this (?:as|to)\s`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def test_the_tutorial_goes_as_it_says(cli):
    printed = ""
    for name, language, text in tutorial():
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            with Path(name).open("a") as file:
                file.write(f"{text}\n\n")
        elif language == "sh":
            printed = "".join(cli(*shlex.split(line)[1:]).out for line in text.splitlines())
        else:
            assert text in printed
    assert sum(len(file.read_text().strip().splitlines()) for file in Path("library").rglob("*.*")) < 150
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "test_fines.py"], capture_output=True, text=True, check=False
    )
    assert "large-fine passed 0 of 5 trials" in done.stdout and 'should be "upheld"' in done.stdout, done


def test_the_task_file_in_the_reference_is_sound(cli):
    cli("new", "shop")
    Path("shop/tasks/shown.yaml").write_text(blocks("docs/suites.md", "yaml")[0])
    assert cli("validate", "shown", "--suite", "shop", "--json").json["sound"] == 1


def test_the_tutorials_domain_can_be_installed(tmp_path):
    [points] = blocks("docs/authoring.md", "toml")
    for file, name in {"policy.md": "library/policy.md", "library.py": "library/domain.py"}.items():
        Path(file).write_text("\n\n".join(text for saved_as, _, text in tutorial() if saved_as == name))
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
