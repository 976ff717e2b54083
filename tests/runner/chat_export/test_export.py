"""A row is what the agent was shown and did. For a model, the requests that it got are the proof."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.attempts import Plain
from tests.support.command import mcp_player
from tests.support.endpoint import calls, says
from tests.support.suites import ROOT, edit, gym, write
from thinkingbox import evaluate, load_task, task_ids
from thinkingbox.base.languages import ENGLISH
from thinkingbox.base.records.plan import AgentSpec
from thinkingbox.base.records.task import Closing
from thinkingbox.base.store.run_store import RunStore
from thinkingbox.episode.episode import MAX_MESSAGE_LENGTH, Episode
from thinkingbox.runner.plan.build_plan import mark_unbuilt
from thinkingbox.suites.dataset.layout import CANARY
from thinkingbox.suites.loading import open_suite

SAMPLES = ROOT / "tests/samples"
ONCE = ("-k", 1, "--workers", 1, "-o", "run")


def chats(cli, *flags, run="run", status=0):
    return cli("export", run, "--format", "chat", *flags, status=status)


def essentials(message):
    """Return a message without its ids and reasoning, and with its arguments parsed."""
    functions = [call["function"] for call in message.get("tool_calls", [])]
    made = [
        (f["name"], json.loads(f["arguments"]) if isinstance(f["arguments"], str) else f["arguments"])
        for f in functions
    ]
    return message["role"], message.get("content") or "", made


def assert_shown(row, request):
    """The last request holds all of the chat but the model's last turn."""
    shown = list(map(essentials, request["messages"]))
    written = list(map(essentials, row["messages"]))
    assert written[: len(shown)] == shown and written[len(shown)][0] == "assistant"
    assert row["tools"] == request["tools"]


def script_of_slips(plain):
    return [
        calls(
            ("get_pass", {"pass_id": "PASS-0"}), ("pay", "{cents: 5"), ("fly", {}), text="Let me look.", thought="Hm."
        ),
        says(None, thought="Never sent back."),
        calls(("pay", {"member_id": plain.member, "cents": 5}), ("end_conversation", {}), thought="Pay."),
        calls(("get_pass", {"pass_id": "PASS-0"})),
        says("I have paid 0.05. 谢谢"),
    ]


def test_a_models_row_is_its_last_request_and_its_last_answer(cli, endpoint):
    plain = Plain()
    endpoint.script(*script_of_slips(plain))
    cli("eval", plain.task.id, *endpoint.flags, *ONCE, "--system-prompt", write("extra.md", "Be brief."))
    exported = chats(cli)
    [row] = exported.lines
    assert_shown(row, endpoint.requests[-1])
    turns = [message for message in row["messages"] if message["role"] == "assistant"]
    assert [len(turn.get("tool_calls", [])) for turn in turns[:5]] == [3, 0, 2, 1, 0]
    assert [turn.get("reasoning_content") for turn in turns[:4]] == ["Hm.", None, "Pay.", None]
    made = [call["id"] for turn in turns for call in turn.get("tool_calls", [])]
    assert made == [message["tool_call_id"] for message in row["messages"] if message["role"] == "tool"]
    assert len(set(made)) == len(made) and "Be brief." in row["messages"][0]["content"]
    assert "did not record" not in exported.err
    cli("regrade", "run", "-o", "again", "--workers", 1)
    assert chats(cli, run="again").lines == [row]


def test_a_run_that_did_not_record_its_turns_says_so(cli, endpoint, monkeypatch):
    monkeypatch.setattr(Episode, "mark_next", lambda *_: None)
    endpoint.script(*script_of_slips(plain := Plain()))
    cli("eval", plain.task.id, *endpoint.flags, *ONCE)
    assert "In 1 row, the run did not record which calls shared a turn" in chats(cli).err


def test_a_later_request_is_in_the_result_of_the_call_that_brought_it(cli, endpoint):
    shutil.copytree(SAMPLES / "suite-format-1", "desk")
    cli("eval", "--suite", "desk", *endpoint.flags, *ONCE)
    [row] = chats(cli).lines
    assert_shown(row, endpoint.requests[-1])
    assert any(message["role"] == "tool" and message["content"].endswith("Bye.") for message in row["messages"])


@pytest.mark.parametrize("flags", [[], ["--solo"]])
def test_dual_control_has_the_tools_and_the_prompt_of_its_run(cli, endpoint, flags):
    cli("eval", "--domain", "router", "-n", 1, *endpoint.flags, *ONCE, *flags)
    assert_shown(chats(cli).lines[0], endpoint.requests[-1])


def test_hints_are_in_the_prompt(cli, endpoint, hired):
    cli("eval", "--domain", "hired", "-n", 1, "--hints", *endpoint.flags, *ONCE)
    [row] = chats(cli).lines
    assert_shown(row, endpoint.requests[-1])
    assert "Request 1:" in row["messages"][0]["content"]


def test_each_arm_of_an_experiment_has_its_own_prompt(cli):
    design = '[run]\ntasks = ["kiosk-001"]\ntrials = 2\nagent = "reference"\n'
    write(
        "design.toml",
        design + '[factors.tone]\nwarm = { system_prompt = "Be warm." }\ncold = { system_prompt = "Be cold." }',
    )
    cli("experiment", "design.toml", "-o", "run", "--workers", 1)
    rows = chats(cli).lines
    assert {row["levels"] for row in rows} == {"tone=warm", "tone=cold"}
    assert all(f"Be {row['levels'].removeprefix('tone=')}." in row["messages"][0]["content"] for row in rows)


def test_a_turn_that_was_cut_off_is_left_out_and_long_reasoning_is_whole(cli, endpoint):
    thought = "x" * (MAX_MESSAGE_LENGTH + 5)
    endpoint.script(says("Who are you?", thought=thought), says("I was about to", ending="length", thought="Lost."))
    cli("eval", "kiosk-001", *endpoint.flags, *ONCE, "--max-tokens", 100)
    [row] = chats(cli).lines
    assert row["messages"][2:] == [{"role": "assistant", "content": "Who are you?", "reasoning_content": thought}]
    assert (row["outcome"], row["stop_reason"]) == ("fail", "output_limit")


@pytest.mark.parametrize("written", ["I was about to", None], ids=["in its text", "in its reasoning"])
def test_an_answer_that_was_cut_and_asked_for_again_leaves_no_reasoning(cli, endpoint, written):
    cut = says(written, "length", thought="Lost in the mid", tokens=(10_000, 0, 512))
    endpoint.script(cut, says("Who are you?", thought="Ask first."))
    cli("eval", "kiosk-001", *endpoint.flags, *ONCE)
    [row] = chats(cli).lines
    assert row["messages"][2] == {"role": "assistant", "content": "Who are you?", "reasoning_content": "Ask first."}


def test_a_function_has_the_prompt_and_the_tools_of_its_session(cli):
    seen = []

    def agent(session):
        seen.extend([session.instructions, session.opening, session.say("Who are you?"), session.tools])
        return "Goodbye."

    evaluate(agent, tasks=["kiosk-001"], trials=1, output="run")
    exported = chats(cli)
    [row] = exported.lines
    assert [message["content"] for message in row["messages"]] == [*seen[:2], "Who are you?", seen[2], "Goodbye."]
    assert [tool["function"]["parameters"] for tool in row["tools"]] == [tool.input_schema for tool in seen[3]]
    assert "1 row of a custom agent" in exported.err


@pytest.mark.heavy
def test_a_command_talks_through_message_user(cli):
    task = Plain().task
    player = mcp_player({task.opening: [step.plain() for step in task.solution.steps]})
    cli("eval", task.id, "--agent-command", f'printf %s "$THINKINGBOX_INSTRUCTIONS" >&2; {player}', *ONCE)
    [row], [trial] = chats(cli).lines, cli("export", "run").lines
    assert trial["output"]["stderr"].startswith(row["messages"][0]["content"]) and row["outcome"] == "pass"
    assert row["tools"][-1]["function"]["name"] == "message_user"
    replies = [event["text"] for event in trial["events"] if event["actor"] == "user"][1:]
    assert (
        replies
        and [message["content"] for message in row["messages"] if message.get("name") == "message_user"] == replies
    )
    assert [message["role"] for message in row["messages"]].count("user") == 1


def test_passed_keeps_the_trials_that_passed_in_any_format(cli):
    cli("eval", "--domain", "kiosk", "-k", 8, "--workers", 1, "-o", "run")
    every = cli("export", "run").lines
    passed = [(row["task"], row["trial"]) for row in every if row["outcome"] == "pass"]
    assert 0 < len(passed) < len(every) == len(chats(cli).lines)
    for rows in (chats(cli, "--passed").lines, cli("export", "run", "--passed").lines):
        assert [(row["task"], row["trial"]) for row in rows] == passed


def test_a_file_with_no_row_is_not_written(cli):
    cli("eval", "kiosk-001", "--agent", "idle", *ONCE)
    assert "has no trial that passed" in chats(cli, "--passed", "-o", "chats.jsonl", status=2).err
    assert "cannot end in .parquet" in chats(cli, "-o", "chats.parquet", status=2).err
    assert not list(Path().glob("*chats*"))


def test_a_file_has_its_rows_counted_and_a_mistyped_suite_is_refused(cli):
    cli("eval", "kiosk-001", "--agent", "reference", *ONCE)
    assert "Unknown suite 'shpo'" in chats(cli, "--suite", "shpo", "-o", "chats.jsonl", status=2).err
    assert "Wrote 1 row to chats.jsonl." in chats(cli, "-o", "chats.jsonl").err


@pytest.mark.parametrize(("amount", "is_noted"), [(0.3, True), (30.0, False), ("0.3", False)])
def test_a_fraction_is_written_exactly_with_a_note_on_reading_it(cli, amount, is_noted):
    arguments = {"parts": [{"dollars": amount}]}
    evaluate(lambda session: session.call("pay", arguments).text, tasks=["kiosk-001"], trials=1, output="run")
    exported = chats(cli)
    assert exported.lines[0]["messages"][2]["tool_calls"][0]["function"]["arguments"] == arguments
    assert ("In 1 row, a call has a fraction" in exported.err) == is_noted


def test_evaluation_tasks_carry_the_canary_and_a_warning_and_training_tasks_do_not(cli):
    [drawn] = task_ids(suite="train", domains=["kiosk"], limit=1)
    cli("eval", "kiosk-001", "--agent", "reference", *ONCE)
    cli("eval", drawn, "--agent", "reference", "-k", 1, "--workers", 1, "-o", "drawn")
    public, training = chats(cli), chats(cli, run="drawn")
    assert (public.lines[0]["canary"], training.lines[0]["canary"]) == (CANARY, "")
    assert "Do not train on this file" in public.err and "Do not train" not in training.err
    assert "scripted baseline, and not of a model" in training.err


def test_thinkingbox_bench_is_refused(cli):
    cli("eval", "kiosk-001", *ONCE)
    task = load_task("kiosk-002")
    with RunStore.open(Path("run"), write=True) as store:
        closing = Closing(mark="<DONE>", replies=10)
        store.add_task(task.replaced(setting=type(task.setting)(**task.setting.plain(), closing=closing)))
    assert "terms allow evaluation only" in chats(cli, status=2).err


def test_a_folders_code_runs_only_if_named_and_must_give_the_runs_tools(cli, shop, endpoint):
    cli("eval", *shop, "-n", 1, *endpoint.flags, *ONCE)
    Path("shop").rename("moved")
    shutil.copytree("moved", "shop")
    for folder in ("shop", "moved"):
        edit(f"{folder}/domain.py", "here = [", f"print('Hello.'); Path('{folder}-ran').touch()\nhere = [")
    assert "name the suite with --suite" in chats(cli, status=2).err
    assert not Path("shop-ran").exists()
    [row] = chats(cli, "--suite", "moved").lines
    assert_shown(row, endpoint.requests[-1])
    assert row["canary"] == "" and not Path("shop-ran").exists()
    edit("moved/domain.py", "This cannot be undone.", "Take care.")
    assert "have changed since the run" in chats(cli, "--suite", "moved", status=2).err


@pytest.mark.heavy
def test_a_servers_run_needs_nothing_of_its_suite(cli, endpoint, no_wait_for_late_writes):
    gym()
    cli("eval", "--suite", "gym", *endpoint.flags, *ONCE)
    shutil.rmtree("gym")
    assert_shown(chats(cli).lines[0], endpoint.requests[-1])


def test_a_datasets_run_needs_nothing_of_its_dataset(cli, endpoint):
    shutil.copytree(SAMPLES / "dataset-format-2", "rows")
    cli("eval", "--suite", "rows", *endpoint.flags, *ONCE)
    shutil.rmtree("rows")
    assert_shown(chats(cli).lines[0], endpoint.requests[-1])


def test_a_run_that_stopped_before_all_its_tasks_were_built_is_exported(cli):
    cli("eval", "--suite", shutil.copytree(SAMPLES / "dataset-format-2", "rows"), *ONCE)
    whole = chats(cli).lines
    with RunStore.open(Path("run"), write=True) as store:
        mark_unbuilt(store, open_suite("rows"), "source")
    shutil.rmtree("rows")
    assert chats(cli).lines == whole


def test_a_stored_run_gives_the_rows_of_format_1(cli):
    """If a fixed phrase of the prompts is reworded, earlier runs must keep theirs."""
    shutil.copytree(SAMPLES / "run-format-2", "run")
    assert chats(cli).lines == [json.loads(line) for line in (SAMPLES / "chat-format-1.jsonl").read_text().splitlines()]


@pytest.mark.heavy
def test_a_run_of_the_last_release_has_that_releases_prompt(cli):
    shutil.copytree(SAMPLES / "played-core", "run")
    sentence = (
        "Everything that you write outside a tool call is shown to the user, "
        "and they answer when you write without calling a tool."
    )
    prompts = [row["messages"][0]["content"] for row in chats(cli).lines]
    assert len(prompts) == 5 and all(sentence in prompt for prompt in prompts)
    with RunStore.open(Path("run"), write=True) as store:
        store.set_plan(store.plan.model_copy(update={"agent": AgentSpec(kind="command", name="agent.sh")}))
    for_a_command = [prompt.replace(sentence, ENGLISH.talk_by_tool) for prompt in prompts]
    assert [row["messages"][0]["content"] for row in chats(cli).lines] == for_a_command
