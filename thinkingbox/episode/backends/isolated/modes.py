"""Chooses how backends are opened for each value of `--isolation`: memory, process or docker."""

import os
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from thinkingbox.base.errors import InputError
from thinkingbox.base.extras import require_extra
from thinkingbox.base.processes import python_command
from thinkingbox.base.records.plan import Isolation, Plan
from thinkingbox.base.terminal.output import format_count, print_note
from thinkingbox.episode.backends.interface import OpenBackend
from thinkingbox.episode.host import TaskHost

if TYPE_CHECKING:
    from docker import APIClient

_MEGABYTES = 512
_PROCESSES = 64


@contextmanager
def open_isolation(isolation: Isolation, host: TaskHost, domains: Collection[str]) -> Iterator[OpenBackend]:
    """Yield the function that opens a task's backend under this isolation."""
    if isolation == "memory":
        from thinkingbox.episode.backends.in_memory import open_in_memory  # The MCP SDK takes a second to import.

        yield open_in_memory
        return
    from thinkingbox.episode.backends.isolated.backend import open_isolated

    if isolation == "process":
        from thinkingbox.episode.backends.isolated import fork_server, sandbox_server
        from thinkingbox.episode.backends.isolated.fork_client import ForkClient

        with closing(ForkClient(*python_command(fork_server.__name__, f"{sandbox_server.__name__}:prepare"))) as forks:
            yield partial(open_isolated, lambda task: forks.start(host.sandbox_address(task.domain)))
        return
    from thinkingbox.episode.backends.isolated.docker_containers import ContainerRunner, ContainerSpec
    from thinkingbox.episode.backends.isolated.docker_image import sandbox_image

    with closing(ContainerRunner(connect_to_docker("--isolation docker"))) as containers:
        recipe = ContainerSpec(
            sandbox_image(containers.api, map(host.sandbox_address, domains)), _MEGABYTES, _PROCESSES
        )
        yield partial(open_isolated, lambda _: containers.run(recipe))


def connect_to_docker(purpose: str) -> "APIClient":
    require_extra("docker", purpose, "docker")
    from thinkingbox.episode.backends.isolated.docker_engine import connect

    return connect(purpose)


@contextmanager
def prepare_isolation(plan: Plan, host: TaskHost, domains: Collection[str]) -> Iterator[None]:
    """Check that this machine can isolate the plan's trials, build their image, and clean up after killed runs."""
    if plan.isolation == "process" and not hasattr(os, "fork"):
        raise InputError("--isolation process needs Linux or macOS.")
    if not plan.uses_docker:
        yield
        return
    with closing(connect_to_docker("--isolation docker" if plan.isolation == "docker" else "--agent-image")) as api:
        from thinkingbox.episode.backends.isolated.docker_engine import remove_orphans
        from thinkingbox.episode.backends.isolated.docker_image import base_image, sandbox_image

        if orphans := remove_orphans(api):
            print_note(f"Removed {format_count(orphans, 'container')} that a killed run had left.")
        if plan.isolation == "docker" and domains:
            sandbox_image(api, map(host.sandbox_address, domains))
        base_image(api)
        try:
            yield
        finally:
            remove_orphans(api)  # A worker may have died.
