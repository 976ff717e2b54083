"""A run that was made elsewhere sends no key and runs no code until the user has named them again."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.endpoint import says
from tests.support.suites import edit, write
from thinkingbox.base.records.plan import AgentSpec, ModelSpec
from thinkingbox.base.store.run_store import RunStore

pytestmark = pytest.mark.heavy

ONE = ("kiosk-001", "--domain", "kiosk", "-k", 1, "--workers", 1)
MARKING = "open('marker', 'a').close()\n"


def received(cli, *flags, verb="eval"):
    """Make a run, and copy it to where nobody started it."""
    cli(verb, *flags, "-o", "theirs")
    shutil.copytree("theirs", "run")
    Path("marker").unlink(missing_ok=True)


def refusal(cli, *flags, verb="eval"):
    before = Path("run/run.sqlite").read_bytes()
    [line] = cli(verb, "--resume", "run", "-k", 4, *flags, status=2).err.splitlines()
    assert Path("run/run.sqlite").read_bytes() == before and not Path("marker").exists()
    return line


def flags_in(line):
    """As a shell would read them."""
    words = subprocess.run(
        ["bash", "-c", f"printf '%s\\0' {line.partition(' add: ')[2]}"], capture_output=True, check=True
    )
    return words.stdout.decode().split("\0")[:-1]


def forge(**fields):
    with RunStore.open(Path("run"), write=True) as store:
        store.set_plan(store.plan.model_copy(update=fields))


def test_every_address_must_be_named_again_and_then_the_run_is_trusted(cli, endpoint, side):
    endpoint.answer = side.answer = lambda request: says("Cut", "length")
    others = (
        "--user-model",
        "vllm/u",
        "--user-base-url",
        side.url,
        "--judge-model",
        "vllm/j",
        "--judge-base-url",
        side.url,
    )
    received(cli, *ONE, *endpoint.flags, *others)
    endpoint.requests, side.requests = [], []
    flags = flags_in(refusal(cli))
    assert flags == ["--base-url", endpoint.url, "--user-base-url", side.url, "--judge-base-url", side.url]
    assert flags_in(refusal(cli, *flags[:4])) == flags[4:]
    assert endpoint.requests == side.requests == []
    cli("eval", "--resume", "run", "-k", 2, *flags)
    assert cli("eval", "--resume", "run", "-k", 3, "--json").json["failed"] == 3


def test_the_command_that_began_a_run_names_all_of_it(cli, endpoint):
    endpoint.answer = lambda request: says("Cut", "length")
    flags = (*ONE, *endpoint.flags, "--user-model", "openai-compatible/u")
    received(cli, *flags)
    cli("eval", "--resume", "run", *flags)


@pytest.mark.parametrize("command", ["touch marker", "touch  'marker' # \x1b[2K\n: é\\"])
def test_a_command_must_be_named_again(cli, command):
    received(cli, *ONE, "--agent-command", command)
    flags = flags_in(refusal(cli))
    assert flags == ["--agent-command", command]
    cli("eval", "--resume", "run", "-k", 2, *flags)
    assert Path("marker").exists()


def test_a_function_is_not_even_imported(cli):
    received(cli, *ONE)
    write("mine.py", f"{MARKING}def agent(session): ...")
    forge(agent=AgentSpec(kind="function", name="mine.py:agent", directory=str(Path.cwd())))
    assert flags_in(refusal(cli)) == ["--agent", "mine.py:agent"]


def test_an_image_and_its_model_must_be_named_again(cli, endpoint):
    received(cli, *ONE)
    forge(agent=AgentSpec(kind="image", name="theirs", model=ModelSpec(name="vllm/m", base_url=endpoint.url)))
    assert flags_in(refusal(cli)) == ["--agent-image", "theirs", "--base-url", endpoint.url]


def test_a_suites_code_must_be_named_again_and_may_have_moved(cli):
    cli("new", "shop")
    edit("shop/domain.py", "\nsandbox = ", f"\n{MARKING}sandbox = ")
    received(cli, "--suite", "shop", "-n", 1, "-k", 1, "--workers", 1)
    shutil.copytree("shop", "my shop")
    write("shop/unrelated.py", "")  # The suite would now be imported anew.
    assert flags_in(refusal(cli)) == ["--suite", str(Path("shop").resolve())]
    assert "the suite was" in refusal(cli, "--suite", "core")
    assert "--suite" in cli("regrade", "run", status=2).err
    cli("leaderboard", "run")
    assert not Path("marker").exists()
    shutil.rmtree("shop")
    assert cli("eval", "--resume", "run", "-k", 2, "--suite", "my shop", "--json").json["complete"]


def test_a_suite_that_passes_for_a_dataset_is_not_opened(cli):
    received(cli, *ONE)
    write("code/suite.yaml", "code: domain.py")
    write("code/domain.py", MARKING)
    forge(suite="code", suite_name=None)
    assert flags_in(refusal(cli)) == ["--suite", "code"]


def test_an_experiment_is_named_again_by_its_file_alone(cli):
    levels = 'agent_command = ["touch marker", "touch marker; true"]'
    write("design.toml", f'[run]\ndomains = ["kiosk"]\nlimit = 1\ntrials = 2\nworkers = 1\n[factors]\n{levels}')
    received(cli, "design.toml", verb="experiment")
    assert refusal(cli, verb="experiment").endswith("thinkingbox experiment FILE --resume run")
    assert "name its file again" in refusal(cli, "--agent-command", "true")
    cli("experiment", "design.toml", "--resume", "run")
    assert cli("experiment", "--resume", "run", "-k", 4, "--json").json["failed"] == 4


def test_another_run_in_the_folder_of_a_trusted_one_is_not_trusted(cli):
    cli("eval", *ONE, "-o", "run", "--agent-command", "true")
    forge(agent=AgentSpec(kind="command", name="touch marker", directory=str(Path.cwd())))
    assert flags_in(refusal(cli)) == ["--agent-command", "touch marker"]


def test_a_lost_cache_costs_only_naming_them_again(cli, monkeypatch):
    cli("eval", *ONE, "-o", "run", "--agent-command", "true")
    monkeypatch.setenv("THINKINGBOX_CACHE", str(Path("new-cache").absolute()))
    assert cli("eval", "--resume", "run", "-k", 2, *flags_in(refusal(cli)), "--json").json["failed"] == 2


def test_a_run_that_names_no_address_or_code_resumes_anywhere(cli):
    received(cli, *ONE)
    assert cli("eval", "--resume", "run", "-k", 2, "--json").json["complete"]


def test_a_run_of_the_last_release_is_told_first_how_to_finish_it(cli):
    shutil.copytree(Path(__file__).parents[2] / "samples" / "run-format-1", "run")
    forge(agent=AgentSpec(kind="command", name="touch marker", directory="/gone"))
    line = refusal(cli, "--fail-under", "nonsense")
    assert "install 0.1.0" in line and shlex.split(line)[-4:] == ["thinkingbox", "eval", "--resume", "run"]
