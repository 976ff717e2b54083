"""The examples in the docs run, and the command reference is current."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import thinkingbox
import thinkingbox.checks
import thinkingbox.live
from tests.support.command import THINKINGBOX
from tests.support.local_server import LocalServer
from thinkingbox.cli.docs_page import cli_docs_page

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def commands_in(block):
    """Return the arguments of each `thinkingbox` command in a shell block."""
    lines = [shlex.split(line, comments=True) for line in block.splitlines()]
    return [words[1:] for words in lines if words[0] == "thinkingbox"]


def assert_excerpt(excerpt, printed):
    """Check that every piece of an excerpt was printed, in order. `...` stands for text that is left out."""
    position = 0
    for piece in re.split(r"\.\.\.|\n", excerpt):
        position = printed.find(piece.strip(), position)
        assert position >= 0, f"{piece!r} is not in:\n{printed}"


def run_installed(page, *arguments, path="."):
    """Run a command in a process that finds the page's entry points, as if its package had been installed."""
    [points] = blocks(page, "toml")
    metadata = Path(path, "example-1.dist-info")
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: example\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(points.replace("project.entry-points.", "").replace('"', ""))
    environment = os.environ | {"PYTHONPATH": str(Path(path).resolve())}
    done = subprocess.run([*THINKINGBOX, *arguments], env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done
    return done.stdout


def write_hotel():
    Path("hotel").mkdir()
    Path("hotel/suite.yaml").write_text("code: hotel.py")
    Path("hotel/hotel.py").write_text("\n\n".join(blocks("docs/authoring.md", "python")))
    Path("hotel/policy.md").write_text(blocks("docs/authoring.md", "markdown")[0])


def tutorial():
    """Return each block's language and text, after the file that the sentence above it names."""
    page = text_of("docs/tutorial.md")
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


def test_the_readme_shows_a_real_trial_and_its_report(cli):
    run, show = (cli(*command).out for command in commands_in(blocks("README.md", "sh")[0]))
    trial, table = blocks("README.md", "text")
    assert_excerpt(trial, show)
    assert '"issued_at":"2027-07-12' in show and "today is July 12" in text_of("README.md")
    assert table in run


@pytest.mark.parametrize(
    "name",
    [
        "comparing",
        "diagnosis",
        "dual",
        "glossary",
        "live",
        "metrics",
        "play",
        "precision",
        "runs",
        "storage",
        "suites",
        "tasks",
        "viewer",
    ],
)
def test_a_page_opens_with_commands_that_work(cli, name):
    for command in commands_in(blocks(f"docs/{name}.md", "sh")[0]):
        cli(*command)


@pytest.mark.parametrize("name", ["grading", "users"])
def test_a_page_opens_with_commands_that_print_what_it_says(cli, name):
    page = f"docs/{name}.md"
    printed = "".join(cli(*command).out for command in commands_in(blocks(page, "sh")[0]))
    assert_excerpt(blocks(page, "text")[0], printed)


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/domains/*.md")), ids=lambda page: page.stem)
def test_a_domains_example_is_the_task_that_it_names(cli, page):
    policy, task = (cli(*command).out for command in commands_in(blocks(page, "sh")[0]))
    [(variant, workflow)] = re.findall(r"is the variant `(\w+)` of the workflow `(\w+)`", text_of(page))
    assert variant in task and workflow in task
    assert [rule for rule in re.findall(r"\b[A-Z]{2,3}-\d+\b", text_of(page)) if f"### {rule} " not in policy] == []


def test_the_authoring_page_is_a_sound_domain(cli):
    write_hotel()
    validated, run = (cli(*command).out for command in commands_in(blocks("docs/authoring.md", "sh")[0]))
    assert blocks("docs/authoring.md", "text")[0] in validated
    assert "2 passed" in run


def test_the_authoring_pages_domain_can_be_installed():
    write_hotel()
    printed = run_installed("docs/authoring.md", "validate", "--domain", "hotel", path="hotel")
    assert "2 of 2 tasks sound, 0 problems" in printed


def test_the_live_authoring_page_quotes_its_example_and_what_it_prints(cli):
    page = "docs/authoring-live.md"
    shutil.copytree(ROOT / "examples/tool_hire", "examples/tool_hire")
    printed = "".join(cli(*command).out for command in commands_in(blocks(page, "sh")[0]))
    assert_excerpt(blocks(page, "text")[0], printed)
    source = text_of("examples/tool_hire/domain.py")
    assert [block for block in blocks(page, "python") if block not in source] == []
    assert [name for name in thinkingbox.live.__all__ if not re.search(rf"`@?{name}\b", text_of(page))] == []


def test_the_example_check_fails_a_silent_refund(cli):
    cli("new", "shop")
    Path("refund_checks.py").write_text(blocks("docs/checks.md", "python")[-1])
    Path("shop/tasks/shown.yaml").write_text(blocks("docs/suites.md", "yaml")[0] + blocks("docs/checks.md", "yaml")[-1])
    Path("silent.py").write_text(
        "def agent(session):\n    session.call('issue_refund', {'order_id': 'ORD-200110', 'amount_cents': 12900})"
    )
    flags = "--suite", "shop", "--agent", "silent:agent", "-k", "1", "-o", "run"
    run_installed("docs/checks.md", "eval", "shown", *flags)
    assert "No message states the refund of 129.00." in cli("show", "shown", "--run", "run").out


def test_the_example_kind_of_suite_runs():
    page = "docs/suite-kinds.md"
    Path("shortlist.py").write_text(blocks(page, "python")[0])
    Path("hard.txt").write_text("retail-058 travel-014")
    [command] = commands_in(blocks(page, "sh")[0])
    assert "2 tasks, 2 trials each" in run_installed(page, *command)


@pytest.mark.parametrize("page", ["docs/python.md", "docs/agents.md"])
def test_a_python_example_prints_what_the_page_says(page):
    code, printed = blocks(page, "python")[0], blocks(page, "text")[0]
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == printed


@pytest.mark.slow
def test_the_default_run_prints_what_the_pages_say(cli):
    [table] = blocks("docs/metrics.md", "text")
    report = cli("eval", "--trials", 20).out
    assert table in report
    [unexplained] = re.findall(r"[\d,]+ of [\d,]+ failures(?= \(36%\))", text_of("docs/diagnosis.md"))
    assert unexplained in report
    short = cli("eval", "--stop-on-fail", "--json").json
    assert f"runs {short['passed'] + short['failed']:,} of the 10,000" in text_of("docs/cost.md")


@pytest.mark.slow
def test_the_cost_of_a_full_run_is_the_dry_runs_estimate(cli, endpoint):
    endpoint.answer = LocalServer()
    [command] = re.findall(r"`thinkingbox (eval --dry-run --price \S+)`", text_of("docs/cost.md"))
    estimate = cli(*command.split(), "--json", *endpoint.flags).json
    usage = estimate["usage"]["agent"]
    figures = [
        f"{usage['input_tokens'] / 1e9:.1f} billion",
        f"{usage['output_tokens'] / 1e6:.0f} million",
        f"${round(estimate['cost'], -2):,.0f}",
        f"${round(estimate['cost_without_cache'], -3):,.0f}",
    ]
    for page in ["README.md", "docs/cost.md"]:
        assert [figure for figure in figures if figure not in text_of(page)] == []


def test_every_public_name_is_documented():
    text = "".join(map(text_of, PAGES))
    names = [*thinkingbox.__all__, *thinkingbox.checks.__all__]
    assert [name for name in names if not re.search(rf"`@?{name}\b", text)] == []


def test_the_readme_links_to_every_page():
    readme = text_of("README.md")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


def test_the_paths_that_the_pages_name_exist():
    paths = re.findall(r"[` ]((?:tests|sandboxes|checks|docker|examples)/[\w./-]+)`", "".join(map(text_of, PAGES)))
    assert [path for path in paths if not (ROOT / path).exists()] == []
    packages = "|".join(folder.name for folder in (ROOT / "thinkingbox").iterdir() if folder.is_dir())
    modules = re.findall(rf"`((?:{packages})/[\w./]+)`", text_of("docs/architecture.md"))
    assert modules and [path for path in modules if not (ROOT / "thinkingbox" / path).exists()] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text(encoding="utf-8") == cli_docs_page(), "Run `make docs`."


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor
