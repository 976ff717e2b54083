"""The options that name a judge, for the commands that take one."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from thinkingbox.cli.options import option, parse_settings

if TYPE_CHECKING:
    from thinkingbox.base.records.plan import ModelSpec

_judge_option = partial(option, heading="Judge")

JudgeModel = Annotated[
    str | None, _judge_option("A model to answer the rubrics, and to look for false claims.", metavar="MODEL")
]
JudgeBaseUrl = Annotated[str | None, _judge_option("The judge's endpoint.", metavar="URL")]
JudgeHeaders = Annotated[
    list[str] | None, _judge_option("Like eval's --header, for the judge.", "--judge-header", metavar="HEADER")
]
JudgeSettings = Annotated[
    list[str] | None,
    _judge_option("Like eval's --user-setting, for the judge.", "--judge-setting", metavar="KEY=VALUE"),
]


def judge_from_options(
    model: str | None, base_url: str | None, headers: list[str] | None, settings: list[str] | None
) -> "ModelSpec | None":
    """Return the judge that a run with these options would have, or None if they name none."""
    if not (model or base_url or headers or settings):
        return None
    from thinkingbox.base.parsing.text_files import load_env_file
    from thinkingbox.runner.options import read_options
    from thinkingbox.runner.plan.build_plan import default_plan
    from thinkingbox.runner.plan.participants import apply_participant_options

    load_env_file()
    options = {
        "judge_model": model,
        "judge_base_url": base_url,
        "judge_headers": headers or None,
        "judge_settings": parse_settings(settings, "--judge-setting"),
    }
    return apply_participant_options(default_plan(), None, read_options(options)).judge
