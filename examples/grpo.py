"""Train a model with TRL's GRPO on newly drawn tasks. It needs `pip install trl`, and takes any of TRL's flags.

python examples/grpo.py --model Qwen/Qwen3-4B --output_dir trained --max_completion_length 16384
"""

from dataclasses import dataclass

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, TrlParser

from thinkingbox.integrations.trl import environment_factory, training_rows


@dataclass
class Arguments:
    model: str
    """The model to train. TRL must be able to parse the tool calls of its chat template."""
    tasks: int = 10_000
    domain: str | None = None
    most_writes: int = 6
    """The most writes that a task may need. Start with short tasks, or a weak model never earns a reward."""


def trainer_for(arguments: Arguments, config: GRPOConfig) -> GRPOTrainer:
    rows = training_rows(range(arguments.tasks), domain=arguments.domain, depth=[1, arguments.most_writes])
    return GRPOTrainer(
        model=arguments.model,
        args=config,
        train_dataset=Dataset.from_list(rows),
        environment_factory=environment_factory(reward="graded"),
    )


if __name__ == "__main__":
    trainer = trainer_for(*TrlParser((Arguments, GRPOConfig)).parse_args_and_config())
    trainer.train()
    trainer.save_model()
