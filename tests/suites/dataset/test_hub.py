import os
import subprocess
from pathlib import Path

import pytest
from huggingface_hub import constants, get_session

from tests.support.command import THINKINGBOX
from tests.support.datasets import parquet_of, rewrite, verdicts
from tests.support.hub import TOKEN, Hub
from thinkingbox import task_ids

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.filterwarnings("ignore:Use 'content=:DeprecationWarning"),  # From huggingface_hub's uploads.
]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The library reads its variables when it is imported, so this process has its constants set too."""
    home = tmp_path / "home"
    with Hub() as running:
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
            monkeypatch.delenv(name)
        switches = dict.fromkeys(["HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY"], True)
        os.environ.update(HF_ENDPOINT=running.url, HF_HOME=str(home), **dict.fromkeys(switches, "1"))
        places = {
            "ENDPOINT": running.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": running.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN_PATH": str(home / "token"),
        }
        for name, value in (places | switches | {"HF_HUB_OFFLINE": False}).items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setitem(get_session().event_hooks, "request", [stay_local, *get_session().event_hooks["request"]])
        yield running


def stay_local(request):
    assert request.url.host == "127.0.0.1", request.url


def test_export_push_pull_and_eval_give_the_built_in_verdicts_offline_too(cli, hub, folder):
    def command(*arguments):
        return subprocess.run([*THINKINGBOX, *arguments], capture_output=True, text=True, check=True).stdout.strip()

    os.environ["HF_TOKEN"] = TOKEN
    (folder / ".env").write_text("KEY=secret")
    assert command("dataset", "push", "me/tasks", "mine") == f"hf://me/tasks@{hub.repos['me/tasks'].head}"
    repo = hub.repos["me/tasks"]
    assert repo.private and ".env" not in repo.commits[repo.head]
    pulled = Path(command("dataset", "pull", "me/tasks"))
    assert parquet_of(pulled).read_bytes() == parquet_of(folder).read_bytes()
    built_in = verdicts(cli, "built-in", "--domain", "kiosk")
    assert verdicts(cli, "online", "--suite", "hf://me/tasks") == built_in
    hub.__exit__()
    assert verdicts(cli, "offline", "--suite", "hf://me/tasks") == built_in
    assert verdicts(cli, "pinned", "--suite", f"hf://me/tasks@{repo.head}") == built_in
    assert "cannot be reached" in cli("dataset", "pull", "me/other", status=2).err


def test_a_revision_is_kept_apart_from_later_pushes_and_a_run_names_its_commit(cli, hub, folder):
    os.environ["HF_TOKEN"] = TOKEN
    first = cli("dataset", "push", "me/tasks", folder, "--public").out.strip()
    rewrite(parquet_of(folder), lambda rows: rows[:2])
    parquet_of(folder, split="train").unlink()
    assert "is public. Add --public" in cli("dataset", "push", "me/tasks", folder, status=2).err
    second = cli("dataset", "push", "me/tasks", folder, "--public").out.strip()
    del os.environ["HF_TOKEN"]
    assert [len(task_ids(suite=name)) for name in (first, f"{first}#train", "hf://datasets/me/tasks")] == [6, 4, 2]
    assert "no rows in the split 'train'" in cli("tasks", "--suite", "hf://me/tasks#train", status=2).err
    assert cli("eval", "--suite", "hf://me/tasks", "-k", 1, "--json").json["suite"] == second


def test_nothing_but_data_is_downloaded_and_a_copy_can_be_edited(cli, hub, folder):
    (folder / "loader.py").write_text("print()")
    hub.holding("me/tasks", folder)
    assert cli("dataset", "pull", "me/tasks", "-o", "copy").out == "copy\n"
    assert "loader.py" not in hub.downloads
    rewrite(parquet_of(Path("copy")), lambda rows: rows[:1])
    assert (len(task_ids(suite="copy")), len(task_ids(suite="hf://me/tasks"))) == (1, 6)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("me/missing", "The Hub has no dataset me/missing that you can see"),
        ("me/private", "If it is private, log in"),
        ("me/gated", "me/gated is gated"),
        ("me/open@v9", "me/open has no revision 'v9'"),
        ("me/damaged", "data/test-00000-of-00001.parquet in hf://me/damaged"),
        ("me/poems", "hf://me/poems is not a thinkingbox dataset"),
        ("tasks", "named OWNER/NAME"),
        ("me/two words", "Repo id must"),
    ],
)
def test_a_pull_that_fails_names_its_cause(cli, hub, folder, name, cause):
    for repo, settings in {"private": {"private": True}, "gated": {"gated": True}, "open": {}}.items():
        hub.holding(f"me/{repo}", folder, **settings)
    parquet_of(folder).write_bytes(b"PAR1")
    hub.holding("me/damaged", folder)
    (folder / "thinkingbox.json").unlink()
    hub.holding("me/poems", folder)
    assert cause in cli("dataset", "pull", name, status=2).err
    assert cause in cli("eval", "--suite", f"hf://{name}", status=2).err


def test_a_push_that_fails_names_its_cause_and_changes_nothing(cli, hub, folder):
    assert "Pushing needs a token" in cli("dataset", "push", "me/tasks", folder, status=2).err
    os.environ["HF_TOKEN"] = "hf_reader"
    assert "does not let you write to me/tasks" in cli("dataset", "push", "me/tasks", folder, status=2).err
    os.environ["HF_TOKEN"] = TOKEN
    hub.holding("me/poems", folder / "data", private=True)
    assert "something other than a thinkingbox dataset" in cli("dataset", "push", "me/poems", folder, status=2).err
    hub.full = True
    assert "Cannot push to hf://me/tasks" in cli("dataset", "push", "me/tasks", folder, status=2).err
    rewrite(parquet_of(folder), lambda rows: [rows[0] | {"checks": "[]"}])
    assert "any agent would pass" in cli("dataset", "push", "me/tasks", folder, status=2).err
    assert {name: len(repo.commits) for name, repo in hub.repos.items()} == {"me/poems": 1, "me/tasks": 1}
