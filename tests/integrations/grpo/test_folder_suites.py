"""TRL's own GRPO trainer, on suites in folders."""

import json

import pytest
from datasets import Dataset
from transformers.utils import get_json_schema
from trl import GRPOConfig, GRPOTrainer

from tests.support.rollouts import as_calls
from tests.support.suites import gym
from thinkingbox.base.languages import ENGLISH
from thinkingbox.base.records.events import ToolSpec
from thinkingbox.integrations.rl.tool_methods import method_for
from thinkingbox.integrations.trl import environment_factory, training_rows

pytestmark = pytest.mark.filterwarnings("ignore")
ONE_STEP = {"max_steps": 1, "num_generations": 2, "per_device_train_batch_size": 2, "use_cpu": True, "bf16": False}


def rewards_of_a_step(model, suite, calls_for):
    """Take a step in which the first rollout makes `calls_for(environment)` each turn, and the second does nothing."""
    trainer = GRPOTrainer(
        model=model,
        args=GRPOConfig(**ONE_STEP, max_completion_length=4000, output_dir="out"),
        train_dataset=Dataset.from_list(training_rows(range(2), suite=suite)),
        environment_factory=environment_factory(suite=suite),
    )

    def written(calls):
        text = "".join(f"<tool_call>\n{json.dumps({'name': n, 'arguments': a})}\n</tool_call>" for n, a in calls)
        return trainer.processing_class.encode(f"{text or 'Done.'}<|im_end|>")

    def generate(prompts, *_, **__):
        return [written(calls_for(trainer.environments[0]._rollout)), written([])][: len(prompts)], None, None

    trainer._generate_single_turn = generate
    trainer.train()
    return [environment.get_reward() for environment in trainer.environments]


def test_a_step_on_a_folders_scenarios(model, shop):
    def calls_for(rollout):
        return [] if rollout.episode.steps else as_calls(rollout.task.solution.steps)

    assert rewards_of_a_step(model, "shop", calls_for) == [1, 0]


def test_a_step_on_a_folders_server(model):
    def calls_for(rollout):
        results = [event.text for event in rollout.episode.events if event.tool]
        if not results:
            return [("book", {"card": "0042", "room": "Blue Room"})]
        return [("charge", {"booking_id": json.loads(results[0]), "cents": 1500})] if len(results) == 1 else []

    gym()
    assert rewards_of_a_step(model, "gym", calls_for) == [1, 0]


def test_transformers_reads_a_servers_schema_whatever_its_names_and_its_docstring():
    address = {"type": "object", "properties": {"city": {"type": "string"}, "next": {"$ref": "#/$defs/Address"}}}
    properties = {
        "from": {"type": "string", "description": "The sender.\nReturns: nothing. (choices: a or b)"},
        "X-Id": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": None},
        "X_Id": {"type": ["string", "number"]},
        "to": {"type": "array", "items": {"$ref": "#/$defs/Address"}},
        "self": {"enum": ["a", 1]},
        "anything": True,
        "items": {"type": "array"},
    }
    schema = {"type": "object", "properties": properties, "required": ["from"], "$defs": {"Address": address}}
    tool = ToolSpec(
        name="send-parcel", description="Send it.\n\nArgs:\n    to: Where.\n\nReturns:\n    An id.", input_schema=schema
    )
    method = method_for(tool, ENGLISH, lambda _, name, arguments: (name, arguments))
    seen = get_json_schema(method)["function"]
    shown = seen["parameters"]["properties"]
    assert seen["name"] == "send-parcel" and seen["description"].endswith("An id.")
    assert list(shown) == ["from_", "X_Id_2", "X_Id", "to", "self_", "anything", "items"]
    assert [shown[name].get("type") for name in shown] == [
        "string", "integer", ["number", "string"], "array", ["string", "integer"], None, "array"
    ]  # fmt: skip
    assert seen["parameters"]["required"] == ["from_"] and '"city": {"type": "string"}' in shown["to"]["description"]
    assert method(None, from_="a", X_Id_2=1, X_Id="b") == ("send-parcel", {"from": "a", "X-Id": 1, "X_Id": "b"})
