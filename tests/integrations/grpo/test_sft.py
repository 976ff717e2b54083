"""TRL's own `SFTTrainer` on chat rows, with no conversion. It proves the format, and nothing about learning."""

import json
import math
import re
from functools import partial
from itertools import groupby
from pathlib import Path

import pytest
import torch
import trl
from datasets import load_dataset
from datasets.packaged_modules.json.json import JsonConfig
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import chat_template_utils

from tests.support.endpoint import calls, says
from tests.support.suites import ROOT
from thinkingbox.cli.main import run

pytestmark = pytest.mark.filterwarnings("ignore")
ONE_STEP = {"max_steps": 1, "use_cpu": True, "bf16": False, "learning_rate": 0.01, "save_strategy": "no"}


@pytest.fixture(scope="module")
def demos(tmp_path_factory, environment):
    """A file whose first block, from which `datasets` infers the columns, has none of the later rows' tools."""
    folder = tmp_path_factory.mktemp("demos")

    def lines(*flags):
        file = folder / f"{len(list(folder.iterdir()))}.jsonl"
        assert run(["demos", *flags, "--workers", "1", "-o", str(file)]) == 0
        return file.read_text()

    first = lines("-n", "3", "--domain", "retail")
    later = (
        lines("-n", "10") + lines("-n", "4", "--suite", "dual") + lines("-n", "4", "--suite", "live", "--level", "1")
    )
    (folder / "demos.jsonl").write_text(first * (JsonConfig.chunksize // len(first) + 2) + later)
    return folder / "demos.jsonl"


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")


def rows_in(file):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def trained_by_the_docs(model, file, monkeypatch, *, with_fractions=False):
    """Run one of the page's snippets, for one step of the tiny model."""
    usual, exact = re.findall(r"```python\n(.*?)```", (ROOT / "docs/training-data.md").read_text(), re.DOTALL)
    snippet = (exact if with_fractions else usual).replace("chats.jsonl", "demos.jsonl")
    monkeypatch.setattr(trl, "SFTConfig", partial(trl.SFTConfig, **ONE_STEP))
    names = {}
    exec(snippet.replace("Qwen/Qwen3-4B", model).replace("demos.jsonl", str(file)), names)
    return names["trainer"]


def calls_in(messages):
    return [call["function"] for message in messages for call in message.get("tool_calls", [])]


def assert_true_to(row, text):
    """Check that a chat in the form of Qwen2.5 and Qwen3 has exactly the row's tools, calls and results."""
    tools = text.partition("<tools>\n")[2].partition("\n</tools>")[0]
    assert [json.loads(line) for line in tools.split("\n")] == row["tools"]
    chat = text.partition("<|im_end|>")[2]
    made = re.findall(r"<tool_call>\n(.*?)\n</tool_call>", chat, re.DOTALL)
    assert made and list(map(json.loads, made)) == calls_in(row["messages"])
    results = re.findall(r"<tool_response>\n(.*?)\n</tool_response>", chat, re.DOTALL)
    assert results == [message["content"] for message in row["messages"] if message["role"] == "tool"]


def assert_trained_on(row, example, tokenizer):
    """Check the trainer's own tokens, and that the labelled ones are the assistant's turns, whole, and nothing else."""
    text = tokenizer.decode(example["input_ids"])
    assert_true_to(row, text)
    runs = [list(run) for is_labelled, run in groupby(example["labels"], lambda label: label != -100) if is_labelled]
    turns = re.findall(r"<\|im_start\|>assistant\n(.*?<\|im_end\|>)", text, re.DOTALL)
    assert [tokenizer.decode(run).strip() for run in runs] == turns
    assert len(turns) == sum(message["role"] == "assistant" for message in row["messages"])


def test_the_snippet_takes_a_step_on_the_true_calls_of_every_domain(model, demos, monkeypatch):
    trainer, rows = trained_by_the_docs(model, demos, monkeypatch), rows_in(demos)
    assert len(trainer.train_dataset) == len(rows) and len({row["domain"] for row in rows}) >= 9
    for place in [0, *range(len(rows) - 18, len(rows))]:
        assert_trained_on(rows[place], trainer.train_dataset[place], trainer.processing_class)
    loss = trainer.state.log_history[-1]["train_loss"]
    assert trainer.state.global_step == 1 and math.isfinite(loss) and loss > 0
    before = AutoModelForCausalLM.from_pretrained(model).lm_head.weight
    assert torch.isfinite(trainer.model.lm_head.weight).all() and not torch.equal(before, trainer.model.lm_head.weight)


def test_datasets_changes_no_row_and_other_templates_render_them(model, demos):
    loaded, rows = load_dataset("json", data_files=str(demos), split="train"), rows_in(demos)
    assert [json.dumps(row) for row in loaded] == [json.dumps(row) for row in rows]
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokenizer.bos_token = tokenizer.eos_token

    def rendered(row, name):
        template = getattr(chat_template_utils, f"{name}_chat_template")
        return tokenizer.apply_chat_template(row["messages"], row["tools"], chat_template=template, tokenize=False)

    for row in map(loaded.__getitem__, range(len(rows) - 18, len(rows))):
        assert_true_to(row, rendered(row, "qwen2_5"))  # This one would put arguments that were text in quotes.
        values = {
            value for call in calls_in(row["messages"]) for value in call["arguments"].values() if str(value).isalnum()
        }
        for name in ("qwen3_5_think", "qwen3_coder", "glm4moe", "gemma4", "nemotron_3_nano"):
            text = rendered(row, name)
            assert all(value in text for value in values if isinstance(value, str)), name
            assert all(tool["function"]["name"] in text for tool in row["tools"]), name


def test_a_models_exported_run_trains_with_its_slips_and_its_reasoning(model, cli, endpoint, monkeypatch):
    odd = {"cents": "5", "member_id": None, "at": "2027-01-01", "zones": [1, "a", {}], "card": 2**70, "rate": 12.5}
    odd |= {"edges": [-(2**63), 2**64 - 1]}
    endpoint.script(
        calls(("pay", {"cents": 5}), ("pay", "{cents"), ("fly", odd), text="One moment.", thought="Try both."),
        says(None),
        says("谢谢, that is all."),
    )
    cli("eval", "kiosk-001", "retail-001", *endpoint.flags, "-k", 1, "-c", 1, "--workers", 1, "-o", "run")
    cli("export", "run", "--format", "chat", "-o", "chats.jsonl")
    trainer, rows = trained_by_the_docs(model, "chats.jsonl", monkeypatch), rows_in("chats.jsonl")
    for row, example in zip(rows, trainer.train_dataset, strict=True):
        assert_trained_on(row, example, trainer.processing_class)
    assert (
        calls_in(rows[0]["messages"] + rows[1]["messages"]).count(
            {"name": "fly", "arguments": odd | {"card": str(2**70)}}
        )
        == 1
    )
    texts = map(trainer.processing_class.decode, trainer.train_dataset["input_ids"])
    assert any("<think>\nTry both.\n</think>" in text for text in texts)


def test_the_snippet_for_fractions_trains_on_the_numbers_that_the_model_wrote(model, cli, endpoint, monkeypatch):
    endpoint.script(calls(("pay", {"dollars": [0.3, 19.99, 1e-11, 0.123456789012345]})), says("That is all."))
    cli("eval", "kiosk-001", *endpoint.flags, "-k", 1, "--workers", 1, "-o", "run")
    cli("export", "run", "--format", "chat", "-o", "chats.jsonl")
    [row] = rows_in("chats.jsonl")
    assert load_dataset("json", data_files="chats.jsonl", split="train")[0] != row  # Else the snippet is not needed.
    trainer = trained_by_the_docs(model, "chats.jsonl", monkeypatch, with_fractions=True)
    assert_trained_on(row, trainer.train_dataset[0], trainer.processing_class)
    assert trainer.state.global_step == 1
