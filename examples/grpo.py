"""Train a model with TRL's GRPO on newly drawn tasks. It needs `pip install trl`, and takes any of TRL's flags.

python examples/grpo.py --model Qwen/Qwen3-4B --output_dir trained

Without --max_completion_length, that limit is set so that the longest task fits. TRL's default of 512 fits none.
"""

import warnings
from dataclasses import dataclass

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, TrlParser

from thinkingbox.integrations.trl import environment_factory, training_rows

HEADROOM = 1.5
"""A row's length is an estimate, and the task that is drawn may be longer. A model that reasons needs more than this."""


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
    measured = [row for row in rows if row["completion_tokens"]]  # A domain that no manifest lists has no lengths.
    if config.max_completion_length is None:  # The limit covers every turn and every tool result of an episode.
        if not measured:
            raise SystemExit("These tasks have no known length, so give --max_completion_length.")
        config.max_completion_length = round(HEADROOM * max(row["completion_tokens"] for row in measured))
    trainer = GRPOTrainer(
        model=arguments.model,
        args=config,
        train_dataset=Dataset.from_list(rows),
        environment_factory=environment_factory(reward="graded"),
    )
    # TRL also ends an episode at the end of the model's context, and says nothing in either case.
    context = config.vllm_max_model_length or trainer.model.config.get_text_config().max_position_embeddings
    too_long = sum(
        row["completion_tokens"] > min(config.max_completion_length, context - row["prompt_tokens"]) for row in measured
    )
    if too_long:
        warnings.warn(
            f"{too_long} of {len(rows)} tasks do not fit in a completion of {config.max_completion_length} tokens and a "
            f"context of {context}, so their episodes will be cut short. Raise those, or lower --most_writes.",
            stacklevel=2,
        )
    return trainer


if __name__ == "__main__":
    parser = TrlParser((Arguments, GRPOConfig))
    parser.set_defaults(max_completion_length=None)
    trainer = trainer_for(*parser.parse_args_and_config())
    trainer.train()
    trainer.save_model()
