"""Writes the folder that `openenv push` uploads as a Space. It bundles the installed source, and fetches none."""

import shutil
import tomllib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path, PurePosixPath

from thinkingbox.base.atomic_write import new_folder
from thinkingbox.base.extras import read_packaged_file

_SOURCE = "source"
_DOCKERFILE = "docker/server.Dockerfile"

_PROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

# OpenEnv's AutoEnv finds only distributions named openenv-*. This one is empty, and points it to thinkingbox.
[project]
name = "openenv-thinkingbox"
version = "{version}"
requires-python = ">=3.11"
dependencies = ["thinkingbox[openenv] @ {{root:uri}}/{source}"]

[tool.hatch.metadata]
allow-direct-references = true

[tool.hatch.build.targets.wheel]
bypass-selection = true
"""
_CLIENT = '"""The typed client."""\n\nfrom thinkingbox.client import *  # noqa: F403\n'
_README = """\
---
title: thinkingbox
sdk: docker
app_port: 8000
license: mit
tags: [openenv]
---

# thinkingbox

Stateful business tasks for tool-using agents, graded on the state that they leave in a database. Train on the split
`train`, which has no end, and never on `test`.

Install this repository with pip to get the client, and give it the address of the running Space:

```python
from thinkingbox.client import ThinkingboxAction, ThinkingboxEnv

with ThinkingboxEnv("https://OWNER-NAME.hf.space").sync() as env:
    first = env.reset(seed=7, split="train", domain="retail").observation
    print(first.instructions, first.opening, [tool.name for tool in first.tools])
    answer = env.step(ThinkingboxAction(tool_name="message_user", arguments={"text": "How can I help?"}))
    print(answer.observation.result)
```

The tool `end_conversation` ends an episode. Its reward is 1 if the database is right, and otherwise 0.
"""


def stage_space(folder: Path) -> None:
    build = tomllib.loads(read_packaged_file("pyproject.toml"))["tool"]["hatch"]["build"]["targets"]["wheel"]
    recipe = read_packaged_file(_DOCKERFILE)
    texts = {
        **{f"{_SOURCE}/{name}": read_packaged_file(name) for name in build["extra-metadata"]},
        "Dockerfile": recipe[recipe.index("ARG") :].replace("ARG SOURCE=.", f"ARG SOURCE={_SOURCE}"),
        "openenv.yaml": files("thinkingbox").joinpath("openenv.yaml").read_text(encoding="utf-8"),
        "pyproject.toml": _PROJECT.format(version=version("thinkingbox"), source=_SOURCE),
        "README.md": _README,
        "client.py": _CLIENT,
        "__init__.py": "",
    }
    with new_folder(folder) as draft:
        for package in map(PurePosixPath, build["packages"]):
            unwanted = shutil.ignore_patterns("__pycache__", ".*")
            shutil.copytree(str(files(package.name)), draft / _SOURCE / package, ignore=unwanted)
        for name, text in texts.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(text.encode())
