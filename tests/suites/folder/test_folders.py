import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import THINKINGBOX
from tests.support.runs import results
from tests.support.suites import ROOT, edit, write
from thinkingbox import SyncEpisode, evaluate, load_task, task_ids
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.runner.replay.replay import replay_task
from thinkingbox.suites import loading

pytestmark = pytest.mark.heavy

TRAP = 'from pathlib import Path\nPath("it-ran").touch()\n'


def test_a_new_domain_works_untouched(cli):
    cli("new", "my shop")
    assert cli("validate", "--suite", "my shop", "--json").json.items() >= {"sound": 4, "problems": []}.items()
    assert cli("validate", "my_shop-*", "--suite", "my shop", "--fresh", 1, "--json").json["twins"] == 3
    for agent, passed in {"reference": 8, "idle": 0}.items():
        assert evaluate(agent, suite=Path("my shop"), trials=2).passed == passed
    assert "on my_shop: 4 tasks" in cli("eval", "--suite", "my shop", "-k", 1).out
    assert "is not an empty folder" in cli("new", "my shop", status=2).err
    assert "is not free" in cli("new", "retail", status=2).err and not Path("retail").exists()


@pytest.mark.parametrize(
    "flags",
    [("--workers", 2), ("--isolation", "process"), pytest.param(("--scheduler", "local"), marks=pytest.mark.slow)],
)
def test_its_code_reaches_other_processes(cli, shop, flags):
    write("shop/more/limits.py", "MOST = 1")
    edit("shop/domain.py", "import thinkingbox as tb", "import thinkingbox as tb\n\nfrom .more import limits")
    run = ("eval", *shop, "-k", 60 if "--workers" in flags else 3, "--seed", 3)
    cli(*run, "-o", "here", "--workers", 1)
    cli(*run, "-o", "there", "--workers", 1, *flags)
    assert results(cli, "there") == results(cli, "here")


def test_a_run_is_resumed_and_regraded_from_anywhere_unless_the_suite_has_changed(cli, shop, monkeypatch):
    cli("eval", *shop, "-k", 1, "-o", "run", "--agent", "reference")
    Path("elsewhere").mkdir()
    done = subprocess.run([*THINKINGBOX, "eval", "--resume", "../run", "-k", "2"], cwd="elsewhere", check=False)
    assert done.returncode == 0 and cli("report", "run", "--json").json["passed"] == 8
    edit("shop/tasks/wrong-order-number.yaml", "12900}", "12400}")
    assert "the task wrong-order-number changed" in cli("eval", "--resume", "run", "-k", 3, status=2).err
    assert cli("regrade", "run", "-o", "again", "--json").json["failed"] == 2
    shutil.rmtree("shop")
    assert "now has no suite.yaml" in cli("eval", "--resume", "run", status=2).err


def test_reading_a_run_never_runs_its_suite(cli, shop):
    cli("eval", *shop, "-k", 1, "-o", "run", "--agent", "idle")
    write("shop/domain.py", TRAP)
    for command in (["report", "run", "--html", "a.html"], ["export", "run"], ["compare", "run", "run"]):
        cli(*command)
    cli("show", "shop-001", "--run", "run")
    assert "never gets to choose what code is run" in cli("leaderboard", "run").out
    assert not Path("it-ran").exists()
    cli("tasks", *shop, status=2)
    assert Path("it-ran").exists()


def add_variants():
    variants = "".join(
        f'    tb.Variant("new_{n}", "refunded", {{"REF-2": True}}, late=-3, opened=True),\n' for n in range(4)
    )
    edit("shop/domain.py", "@tb.scenario(\n", f"@tb.scenario(\n{variants}")


def test_new_variants_move_no_id(cli, shop):
    before = {task["id"]: task["hash"] for task in cli("tasks", *shop, "--jsonl").lines}
    add_variants()
    after = {task["id"]: task["hash"] for task in cli("tasks", *shop, "--jsonl").lines}
    assert before.items() < after.items()


def test_a_run_is_resumed_regraded_and_compared_after_variants_are_added(cli, shop):
    run = ("eval", *shop, "-k", 1, "--agent", "reference")
    cli(*run, "-o", "before")
    add_variants()
    cli(*run, "-o", "after")
    assert cli("compare", "before", "after", "--json").json.items() >= {"tasks": 4, "obstacles": []}.items()
    assert "warning" not in cli("regrade", "before", "-o", "again").err
    assert cli("eval", "--resume", "before", "-k", 2, "--json").json["passed"] == 8


def test_numbers_select_the_tasks_that_they_selected_in_the_first_release(cli, shop):
    assert [load_task(f"shop-00{number}", suite="shop").variant for number in (1, 2, 3)] == [
        "last_day",
        "a_day_late",
        "opened",
    ]
    listed = cli("tasks", "shop-*[13]", *shop, "--jsonl", "--solutions")
    assert [task["variant"] for task in listed.lines] == ["last_day", "opened"]
    assert listed.lines[0]["id"] in listed.err and "Numbers shift" in listed.err
    assert "Numbers shift" not in cli("tasks", "shop-*", *shop).err


def test_a_run_remembers_what_its_numbers_stood_for(cli, shop):
    opening = load_task("shop-002", suite="shop").opening
    cli("eval", "shop-002", *shop, "-k", 1, "-o", "run", "--agent", "reference")
    add_variants()
    assert opening in cli("show", "shop-002", "--run", "run").out


def test_a_stored_task_is_found_again_after_its_number_has_shifted(shop):
    stored = load_task("shop-003", suite="shop").replaced(id="shop-003")
    add_variants()
    assert load_task("shop-003", suite="shop").variant != stored.variant
    assert loading.open_suite("shop").reload(stored, None).hash == stored.hash


def test_a_replay_follows_the_variant_and_keeps_the_id_that_the_run_has(shop):
    evaluate("reference", tasks="shop-003", suite="shop", trials=1, output="run")
    with RunStore.open(Path("run")) as store:
        [entry] = store.entries()
        plan, stored, trials = store.plan, store.task(entry.id), list(store.trials(entry.id, events=True))
    add_variants()
    edit("shop/domain.py", "order.price_cents - fee", "order.price_cents - 2 * fee")
    replay = replay_task(plan, stored.replaced(id="shop-003"), trials)
    assert (replay.task.id, replay.task.variant, replay.outdated) == ("shop-003", "opened", False)
    assert [trial.outcome for trial in replay.trials] == ["fail"]


def test_a_dataset_is_never_code(cli):
    shutil.copytree(ROOT / "tests/samples/dataset-format-1", "rows")
    write("rows/suite.yaml", "code: trap.py")
    write("rows/trap.py", TRAP)
    assert task_ids(suite="rows") and not Path("it-ran").exists()


def test_two_suites_of_one_name_keep_their_own_tools(shop):
    shutil.copytree("shop", "v2")
    edit("v2/domain.py", "An order, by", "An order, found by")
    tasks = [load_task("shop-001", suite=suite) for suite in ("shop", "v2")]
    for task, is_second in zip(tasks, (False, True), strict=True):
        with SyncEpisode(task) as episode:
            assert any("found by" in tool.description for tool in episode.tools()) == is_second


def test_an_edit_is_seen_at_once(shop):
    assert "30 days" in load_task("shop-001", suite="shop").setting.rules["REF-1"].text
    edit("shop/domain.py", "figure(30,", "figure(31,")
    assert "31 days" in load_task("shop-001", suite="shop").setting.rules["REF-1"].text


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("suite.yaml", "format: 1", "line 1: It must name its tools"),
        ("suite.yaml", "format: 7", "line 1: The file has format 7"),
        ("suite.yaml", "format: 1\ncods: domain.py", "line 2: Unknown key 'cods'. Did you mean 'code'"),
        ("suite.yaml", "code: gone.py", "line 1: code: there is no file"),
        ("suite.yaml", "code: domain.py\nrole: Clerk", "line 2: role goes with `server`"),
        ("suite.yaml", "code: domain.py\ndomain: retail", "not both"),
        ("suite.yaml", "domain: retale", "line 1: Unknown domain 'retale'"),
        ("suite.yml", "", "holds both suite.yaml and suite.yml"),
        ("domain.py", "x = 1", "must define `sandbox`"),
        ("domain.py", "x = 1\ndef (", "domain.py, line 2: SyntaxError"),
        ("domain.py", "import domain", "write `from . import domain`"),
        ("policy.md", "## A\n### AB-1 B\nIn {days} days.", "policy.md, AB-1: No value for {days}"),
        ("policy.md", "## Rules\nBe kind.", "The policy has no rules"),
        ("policy.md", "## A\n### Refunds\nBe kind.", "policy.md: The heading 'Refunds' must start"),
        ("tasks/shop-001.json", "{}", "has the id shop-001, and so has a scenario"),
        ("tasks/a b.yaml", "brief: Hi", "its name is its id"),
        ("tasks/empty.yaml", "", "empty.yaml, line 1: 'brief' is missing"),
    ],
)
def test_a_bad_suite_is_one_line_and_starts_nothing(cli, shop, file, text, message):
    write(f"shop/{file}", text)
    assert message in cli("eval", *shop, status=2).err.splitlines()[-1] and not list(Path().glob("runs/*"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    modules=here,", "    modules=here[0],", "modules= takes a list of imported modules"),
        ("terms=Terms()", 'user_modules=["app"]', "user_modules= takes a list of imported modules, and got ['app']"),
        ('Path(__file__).with_name("policy.md")', '"policy.md"', "policy= takes a Path"),
        ("terms=Terms()", "terms=Terms", "terms= takes an instance"),
        ("sandbox=sandbox", 'sandbox="shop"', "sandbox= takes a Sandbox"),
        ("modules=here, populate", 'modules=["domain"], populate', "modules= takes a list of imported modules"),
        ("populate=populate", 'held_out=["refund"]', "held_out= takes a list of @scenario functions"),
        ("populate=populate", "routes=populate", "routes= takes a list of functions"),
        ("datetime(2027, 1, 4, tzinfo=UTC)", '"2027-01-04"', "epoch= takes a datetime"),
        ("2027, 1, 4, tzinfo=UTC", "2027, 1, 4", "epoch= needs the business's time zone"),
    ],
)
def test_an_error_in_declaring_a_domain_is_named_with_its_line(cli, shop, old, new, message):
    edit("shop/domain.py", old, new)
    [said] = cli("validate", *shop, status=2).err.splitlines()
    assert "domain.py, line " in said and message in said


def test_a_rule_that_is_neither_in_the_prompt_nor_asked_for_is_reported(cli, shop):
    edit("shop/policy.md", "House rules", "Ground rules")
    said = cli("validate", "shop-001", *shop, status=1).out
    assert "GEN-1 needs an `asked:` question that finds it, or a place under `## House rules`" in said


def test_a_suite_whose_files_have_names_in_any_script_is_valid(cli):
    cli("new", "图书馆")
    edit("图书馆/tasks/wrong-order-number.yaml", "orders.csv", "café.csv")
    Path("图书馆/tasks/orders.csv").rename("图书馆/tasks/café.csv")
    Path("图书馆/tasks/wrong-order-number.yaml").rename("图书馆/tasks/退款.yaml")
    assert cli("validate", "--suite", "图书馆", "--json").json.items() >= {"sound": 4, "problems": []}.items()


def test_code_that_reads_a_file_in_the_locales_encoding_is_reported(cli, shop):
    write("shop/role.txt", "You work in a café.")
    reading = 'Path(__file__).with_name("role.txt").read_text()'
    edit("shop/domain.py", '"You work at the refund desk of an online shop."', reading)
    assert "UnicodeDecodeError" in cli("validate", "shop-001", *shop, status=1).out


def test_only_scenarios_have_twins(cli, shop):
    assert "Select the tasks that scenarios make, with 'shop-*'" in cli("eval", *shop, "--fresh", 1, status=2).err


def test_a_suite_of_format_1_gives_the_task_that_it_gave_then():
    """Never rewrite the sample: add another."""
    task = load_task("every-key", suite=ROOT / "tests/samples/suite-format-1")
    assert (task.workflow, task.tags, task.now.isoformat()) == ("refund", ["timeout"], "2027-02-01T09:30:00+01:00")
    assert [turn.text for turn in task.brief.turns()] == ["Refund PASS-1.", "I am MEM-1. I mean it. No fee.", "Bye."]
    assert [check.name for check in task.checks] == ["state", "secrets_kept", "stated"] and task.rubrics and task.faults
    assert [(effect.table, effect.row["cents"]) for effect in task.solution.effects] == [("payout", 1250)]
    assert task.start["member"]["MEM-1"]["gold"] is True and task.start["pass"]["PASS-1"]["zones"] == ["north", "south"]


def test_listing_a_domains_tasks_does_not_import_the_mcp_sdk(shop):
    code = f"import sys; from thinkingbox.cli.main import run; run({['tasks', *shop]}); print('mcp' in sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "wrong-order-number" in printed and printed.endswith("False\n")


def test_an_open_suite_sees_an_edit_to_rows_outside_its_folder(shop):
    write("exports/orders.tsv", "id\titem\tprice_cents\tdelivered_on\nORD-7\tLamp\t5\t2027-01-02\n")
    write("shop/suite.yaml", "code: domain.py\nrows: {order: ../exports/orders.tsv}\n")
    assert load_task("wrong-order-number", suite="shop").start["order"]["ORD-7"]["item"] == "Lamp"
    edit("exports/orders.tsv", "Lamp", "Kettle")
    assert load_task("wrong-order-number", suite="shop").start["order"]["ORD-7"]["item"] == "Kettle"
