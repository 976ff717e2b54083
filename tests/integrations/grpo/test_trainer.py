"""TRL's own trainer, on a model with random weights. It proves the wiring, and nothing about learning."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from transformers.utils import get_json_schema
from trl import GRPOConfig

from tests.support.rollouts import as_calls
from thinkingbox.integrations.rl.rollout import tools_of
from thinkingbox.integrations.trl import environment_factory

pytestmark = pytest.mark.filterwarnings("ignore")
EXAMPLE = Path(__file__).parents[3] / "examples" / "grpo.py"
ONE_STEP = {"max_steps": 1, "num_generations": 3, "per_device_train_batch_size": 3, "use_cpu": True, "bf16": False}


def test_transformers_gives_the_model_the_schemas_that_mcp_gives(environment):
    for domain, factory in environment_factory().items():
        for tool in tools_of(domain, "guided"):
            theirs = get_json_schema(getattr(factory(), tool.name))["function"]
            assert theirs["description"].split() == tool.description.split()
            assert theirs["parameters"].get("required", []) == tool.input_schema.get("required", [])
            for name, ours in tool.input_schema["properties"].items():
                seen = theirs["parameters"]["properties"][name]
                assert (seen["type"], seen.get("enum")) == (ours["type"], ours.get("enum")), (tool.name, name)


def test_the_example_takes_a_step(model):
    flags = ONE_STEP | {"model": model, "tasks": 2, "domain": "retail", "max_completion_length": 8, "output_dir": "out"}
    subprocess.run([sys.executable, EXAMPLE, *(f"--{name}={value}" for name, value in flags.items())], check=True)
    assert Path("out/model.safetensors").exists()


def test_a_right_rollout_is_favoured_over_an_idle_one_and_a_harness_error_is_left_out(model):
    """The model's words are scripted. Parsing them, calling the tools, the rewards and the update are all TRL's."""
    example = runpy.run_path(str(EXAMPLE))
    config = GRPOConfig(**ONE_STEP, max_completion_length=4000, learning_rate=0.01, output_dir="out")
    trainer = example["trainer_for"](example["Arguments"](model, tasks=2, domain="kiosk"), config)
    turns = []

    def written(calls):
        text = "".join(f"<tool_call>\n{json.dumps({'name': n, 'arguments': a})}\n</tool_call>" for n, a in calls)
        return trainer.processing_class.encode(f"{text or 'Done.'}<|im_end|>")

    def generate(prompts, *_, **__):
        steps = trainer.environments[0]._rollout.task.solution.steps
        first = [as_calls(steps), [], [("self_test", {"code": "short circuit"})]]
        turns.append([written([]) for _ in prompts] if turns else list(map(written, first)))
        return turns[-1], None, None

    trainer._generate_single_turn = generate
    before = trainer.model.lm_head.weight.detach().clone()
    trainer.train()
    assert [environment.get_reward() for environment in trainer.environments] == [1, 0, None]
    right, idle, broken = trainer._logs["advantages"]
    assert right == -idle > 0 and broken == 0
    assert not torch.equal(before, trainer.model.lm_head.weight)


def test_the_example_makes_room_for_its_longest_task_and_warns_of_a_limit_that_fits_none(model):
    example = runpy.run_path(str(EXAMPLE))
    arguments = example["Arguments"](model, tasks=2, domain="retail")
    trainer = example["trainer_for"](arguments, GRPOConfig(**ONE_STEP, max_completion_length=None, output_dir="out"))
    assert trainer.max_completion_length > max(trainer.train_dataset["completion_tokens"]) > 512
    with pytest.warns(UserWarning, match="2 of 2 tasks do not fit"):
        example["trainer_for"](arguments, GRPOConfig(**ONE_STEP, output_dir="out"))
