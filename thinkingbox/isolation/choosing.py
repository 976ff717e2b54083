"""From `--isolation` to a way of opening backends."""

import os
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from thinkingbox import plugins
from thinkingbox.errors import InputError
from thinkingbox.extras import require_extra
from thinkingbox.processes import python_like_ours
from thinkingbox.records.run import Isolation, Plan
from thinkingbox.serving.backend import OpenBackend
from thinkingbox.serving.memory import in_memory
from thinkingbox.terminal.output import counted, note

if TYPE_CHECKING:
    from docker import APIClient

_MEGABYTES, _PROCESSES = 512, 64


@contextmanager
def open_isolation(isolation: Isolation, domains: Collection[str]) -> Iterator[OpenBackend]:
    if isolation == "memory":
        yield in_memory
        return
    from thinkingbox.isolation.backend import apart

    if isolation == "process":
        from thinkingbox.isolation import fork_server, world_server
        from thinkingbox.isolation.forks import Forks

        with closing(Forks(*python_like_ours(fork_server.__name__, f"{world_server.__name__}:prepare"))) as forks:
            yield partial(apart, lambda task: forks.start(plugins.address_of("sandbox", task.domain)))
        return
    from thinkingbox.isolation.containers import Containers, Recipe
    from thinkingbox.isolation.image import sandbox_image

    with closing(Containers(engine_for("--isolation docker"))) as containers:
        recipe = Recipe(sandbox_image(containers.api, domains), _MEGABYTES, _PROCESSES)
        yield partial(apart, lambda _: containers.run(recipe))


def engine_for(purpose: str) -> "APIClient":
    require_extra("docker", purpose, "docker")
    from thinkingbox.isolation.engine import connect

    return connect(purpose)


@contextmanager
def prepared(plan: Plan, domains: Collection[str]) -> Iterator[None]:
    """Check that this machine can isolate the plan's trials, build its image, and clear up after runs that were killed."""
    if plan.isolation == "process" and not hasattr(os, "fork"):
        raise InputError("--isolation process needs Linux or macOS.")
    if not plan.uses_docker:
        yield
        return
    with closing(engine_for("--isolation docker" if plan.isolation == "docker" else "--agent-image")) as api:
        from thinkingbox.isolation.engine import sweep
        from thinkingbox.isolation.image import base_image, sandbox_image

        if orphans := sweep(api):
            note(f"Removed {counted(orphans, 'container')} that a killed run had left.")
        if plan.isolation == "docker" and domains:
            sandbox_image(api, domains)
        base_image(api)
        try:
            yield
        finally:
            sweep(api)  # A worker may have died.
