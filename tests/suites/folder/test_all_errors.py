"""One command reports every independent error of a suite."""

import pickle
import re
from pathlib import Path

import pytest

from tests.support.suites import BOOKING, edit, gym, write
from thinkingbox.base.error_lists import ErrorCollector, ErrorList, LineError, MergeableError

pytestmark = pytest.mark.heavy

FINE = "brief: Hello.\nstates: [7]\nsteps: [{say: It is 7.}]\n"


def places(result):
    """Return the file and line at the start of each line of the errors."""
    return re.findall(r"^(?:error:|  also) \S*?([\w-]+\.\w+), line (\d+)", result.err, re.MULTILINE)


@pytest.mark.parametrize("command", ["validate", "tasks", "eval"])
def test_every_bad_file_is_reported_whatever_stage_finds_it(cli, shop, command):
    write("shop/tasks/a.yaml", "brief: Hello.\nsteps: [\n")
    write("shop/tasks/b.yaml", "brief: Hello.\nsteps:\n  - tool: get_ordr\n")
    write("shop/tasks/c.yaml", "brief: Hello.\nsteps:\n  - {tool: get_order, arguments: {order_id: ORD-1}}\n")
    write("shop/tasks/d e.yaml", FINE)
    result = cli(command, *shop, status=2)
    assert places(result) == [("a.yaml", "3"), ("b.yaml", "3"), ("c.yaml", "3")]
    assert "d e.yaml: its name is its id" in result.err
    assert not list(Path().glob("runs/*"))


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_checking_a_model_on_the_first_task_hides_no_other_error(cli, shop, endpoint, options):
    write("shop/tasks/bad-a.yaml", "brief: Hello.\nsteps: [{tool: one}]\n")
    write("shop/tasks/bad-b.yaml", "brief: Hello.\nsteps: [{tool: two}]\n")
    model = ["-m", "openai-compatible/m", "--base-url", endpoint.url]
    result = cli("eval", "bad-*", *shop, *model, "-k", 100, *options, status=2)
    assert places(result) == [("bad-a.yaml", "2"), ("bad-b.yaml", "2")]


def test_the_errors_of_one_file_come_together_and_without_cascades(cli, shop):
    write("shop/tasks/rows.csv", "order_id,amount_cents\nORD-1,ten\nORD-1,12\nORD-1,1.5\n")
    write(
        "shop/tasks/bad.yaml",
        """
        breif: Hello.
        now: soon
        rows:
          refnd: []
          refund: [rows.csv, {amont_cents: 5, note: [a]}]
        steps:
          - {tool: issue_refnd, creates: THE-REFUND}
          - {tool: get_order, arguments: {order: ORD-1}}
        states: [THE-REFUND, some money]
        faults: [{tool: get_order}]
        """,
    )
    result = cli("tasks", "bad", *shop, status=2)
    lines = [line for file, line in places(result) if file == "bad.yaml"]
    assert lines == ["1", "2", "4", "5", "5", "7", "8", "9", "10"]
    assert places(result)[-2:] == [("rows.csv", "2"), ("rows.csv", "4")]
    assert "THE-REFUND" not in result.err
    assert "'brief' is missing" not in result.err


def test_a_shared_cause_is_said_once_with_each_place_even_from_workers(cli, shop):
    for number in range(24):
        write(f"shop/tasks/bad-{number:02}.yaml", "brief: Hello.\nsteps: [{tool: get_ordr}]\n")
    result = cli("tasks", "bad-*", *shop, "--workers", 2, status=2)
    assert result.err.count("Did you mean 'get_order'?") == 1
    assert len(places(result)) == 21
    assert result.err.endswith("  and 3 more\n")


def test_a_server_that_cannot_start_is_tried_and_reported_once(cli):
    gym()
    write("gym/tasks/other.yaml", BOOKING)
    write("gym/broken.py", "open('starts.log', 'a').write('x')\nraise SystemExit('No licence.')")
    Path("gym/suite.yaml").write_text(re.sub(r'[^"]*gym_server.py', "broken.py", Path("gym/suite.yaml").read_text()))
    result = cli("tasks", "--suite", "gym", status=2)
    assert result.err.count("error:") == 1
    assert "No licence." in result.err
    assert Path("gym/starts.log").read_text() == "x"


def test_the_errors_of_the_manifest_come_together_with_those_that_need_no_tools(cli):
    gym()
    edit("gym/suite.yaml", "role:", "now: soon\ncolour: red\npolicy: nowhere.md\nrole:")
    edit("gym/suite.yaml", "  booking:", "  bookin:")
    write("gym/tasks/other.yaml", "brief: Hello.\nstep: []\n")
    result = cli("validate", "--suite", "gym", status=2)
    assert places(result) == [("suite.yaml", line) for line in ("1", "2", "3", "11")] + [("other.yaml", "2")]


def test_each_table_variable_and_server_key_has_its_own_error(cli):
    gym()
    edit("gym/suite.yaml", "[made_at, note]", "[made, note,\n      nose]\n    colour: red")
    edit("gym/suite.yaml", "{room: text}", "{room: txt}\n  visits: ignore\ntruthful: maybe")
    edit("gym/suite.yaml", "  database:", "  timeout: 5\n  database:")
    lines = [line for _, line in places(cli("tasks", "--suite", "gym", status=2))]
    assert lines == ["4", "10", "11", "12", "13", "14", "15"]
    gym()
    edit("gym/suite.yaml", "  database: schema", "  env:\n    A: ${NOT_SET_A}\n    B: ${NOT_SET_B}\n  database: lost")
    assert [line for _, line in places(cli("tasks", "--suite", "gym", status=2))] == ["5", "6", "7"]


@pytest.mark.parametrize(
    ("folder", "rows"),
    [("gym", "member:\n  - {card: 1}\n  - {card: 0042, name: Cy}"), ("shop", "refund:\n  - {note: a}\n  - {note: b}")],
)
def test_every_row_that_does_not_fit_is_reported_beside_other_errors(cli, shop, folder, rows):
    gym()
    write(f"{folder}/tasks/bad.yaml", f"brief: Hello.\nsteps: [{{tool: none}}]\nrows:\n  {rows}\n")
    assert [line for _, line in places(cli("tasks", "bad", "--suite", folder, status=2))] == ["2", "5", "6"]


MALFORMED = """
brief: {opening: Hello., reply: [a, b]}
now: soon
steps:
  - {tool: book, argumnts: {}}
  - {tool: no_such_tool, creates: THE-ROW}
states: [THE-ROW, some money]
says: [{pattern: a}]
truthful: maybe
"""


def lines_in(result, name):
    return [int(line) for file, line in places(result) if file == name]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("role:", "role: [\n"),
        ("role:", "colour: red\nrole:"),
        ("card: 0043", "crd: 0043"),
        ("gym_server.py", "lost.py"),
    ],
    ids=["invalid YAML", "unknown key", "shared rows", "no start"],
)
def test_a_task_files_form_is_checked_beside_a_broken_server_suite(cli, old, new):
    gym()
    edit("gym/suite.yaml", old, new)
    write("gym/tasks/bad.yaml", MALFORMED)
    write("gym/tasks/fine.yaml", "setup: [{tool: book, creates: ONE}]\nstates: [ONE]\n" + BOOKING[1:])
    result = cli("tasks", "--suite", "gym", status=2)
    assert lines_in(result, "bad.yaml") == [1, 2, 4, 6, 7, 8]
    assert result.err.count("error:") == 7


@pytest.mark.parametrize(
    "fault", ["colour: red", "check_fle: checks.py", "rows: {order: [{id: ORD-7, price_cents: x}]}"]
)
def test_a_domains_tools_are_known_beside_an_error_in_its_manifest(cli, shop, fault):
    write("shop/suite.yaml", f"code: domain.py\n{fault}\n")
    write("shop/tasks/bad.yaml", "brief: Hello.\nsteps: [{tool: get_ordr}]\nrows: {order: [{colour: red}]}\n")
    write(
        "shop/tasks/fine.yaml",
        """
        brief: It needs the shared row.
        rows: {refund: [{order_id: ORD-7, amount_cents: 5}]}
        steps: [{tool: get_order, arguments: {order_id: ORD-7}}]
        """,
    )
    result = cli("tasks", "--suite", "shop", status=2)
    assert places(result) == [("suite.yaml", "2"), ("bad.yaml", "2"), ("bad.yaml", "3")]


def test_a_check_is_not_unknown_because_its_file_is_misspelt(cli, shop):
    write("shop/suite.yaml", "code: domain.py\ncheck_fle: checks.py\n")
    write("shop/tasks/fine.yaml", FINE + "checks: [my_own]\n")
    assert places(cli("tasks", "--suite", "shop", status=2)) == [("suite.yaml", "2")]


def test_a_failing_step_is_reported_beside_errors_that_it_does_not_depend_on(cli, shop):
    step = "steps: [{tool: get_order, arguments: {order_id: ORD-7}}]\n"
    write("shop/tasks/bad-a.yaml", f"brief: {{facts: None.}}\n{step}truthful: maybe\n")
    write("shop/tasks/bad-b.yaml", f"brief: Hello.\n{step}rwos: {{order: [{{id: ORD-7}}]}}\n")
    result = cli("tasks", "bad-*", *shop, status=2)
    assert (lines_in(result, "bad-a.yaml"), lines_in(result, "bad-b.yaml")) == ([1, 2, 3], [3])


def test_a_failing_setup_hides_no_error_of_form(cli):
    gym()
    write("gym/tasks/bad.yaml", "setup: [{tool: bok, creates: ONE}]\nstates: [ONE]\ntruthful: maybe\n" + BOOKING[1:])
    assert lines_in(cli("tasks", "bad", "--suite", "gym", status=2), "bad.yaml") == [1, 3]


def test_repeated_keys_come_with_the_invalid_yaml_below_them(cli, shop):
    write("shop/tasks/bad.yaml", "brief: {opening: a, opening: b}\ntags: !x y\nworkflow: room #4\nsteps: a: b\n")
    assert lines_in(cli("tasks", *shop, status=2), "bad.yaml") == [1, 2, 3, 4]


def test_a_repeated_row_with_an_error_hides_no_other(cli, shop):
    write("shop/tasks/bad.yaml", "brief: Hello.\nrows:\n  order: [{id: A-1}, {id: A-1}]\n  refund: [{note: a}]\n")
    assert lines_in(cli("tasks", "bad", *shop, status=2), "bad.yaml") == [3, 4]


def test_a_misspelt_source_of_tools_is_not_also_missing(cli):
    write("lost/suite.yaml", "servr: {command: x}\nrole: You help.\n")
    assert places(cli("tasks", "--suite", "lost", status=2)) == [("suite.yaml", "1")]


def test_eval_names_every_draft(cli, shop):
    write("shop/tasks/draft-a.yaml", "brief: Hello.")
    write("shop/tasks/draft-b.yaml", "brief: Hello.")
    assert re.findall(r"(\S+) has no steps", cli("eval", "draft-*", *shop, status=2).err) == ["draft-a", "draft-b"]


class Shopping(MergeableError):
    def for_terminal(self):
        return str(self)

    @classmethod
    def merged(cls, errors):
        return cls("\n".join(["Buy:", *(f"  {error}" for error in errors)]))


def test_the_list_is_capped_but_keeps_merged_advice_and_survives_pickling():
    errors = ErrorCollector()
    errors.add(Shopping("milk"))
    for line in range(60, 0, -1):
        errors.add(LineError(Path("a.csv"), line, f"{line} is wrong."))
    errors.add(Shopping("eggs"))
    with pytest.raises(ErrorList) as raised:
        errors.raise_any()
    lines = str(pickle.loads(pickle.dumps(raised.value))).splitlines()
    assert lines[0] == "a.csv, line 1: 1 is wrong."
    assert lines[50:] == ["These are the first 50 errors of 60.", "Buy:", "  milk", "  eggs"]
