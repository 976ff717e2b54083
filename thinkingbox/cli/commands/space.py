"""`thinkingbox space`."""

import shlex

from thinkingbox.base.terminal.output import print_result
from thinkingbox.cli.options import NewFolder


def space(folder: NewFolder) -> None:
    """Write a folder to publish as a Hugging Face Space.

    `openenv push` uploads the folder. Installing it with pip lets OpenEnv's AutoEnv find the environment.

    Examples:
      thinkingbox space my-space
    """
    from thinkingbox.integrations.openenv.hugging_face_space import stage_space

    stage_space(folder)
    path = shlex.quote(str(folder.absolute()))
    print_result(
        f"Staged {folder}.", f"To publish it: openenv push {path}", f"For AutoEnv: pip install --no-deps {path}"
    )
