"""Connects to the Docker engine, labels each container with its owner, and removes orphaned containers."""

import os
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import docker
import psutil
from docker.errors import APIError, DockerException, NotFound

from thinkingbox.base.errors import InputError

LABEL = "thinkingbox.owner"
_REQUEST_TIMEOUT = 300
_SECONDS_TO_KEEP_REMOTE = 3600


def connect(purpose: str) -> docker.APIClient:
    try:
        return docker.from_env(timeout=_REQUEST_TIMEOUT).api
    except DockerException as error:
        where = os.environ.get("DOCKER_HOST") or "its usual socket"
        cause = f"this user may not use {where}" if "Permission denied" in str(error) else f"none answers at {where}"
        raise InputError(f"{purpose} needs a Docker engine, and {cause}.") from error


@contextmanager
def docker_request(what: str) -> Iterator[None]:
    """Turn a failed Docker request into an `InputError`. Use it for requests that every trial depends on."""
    try:
        yield
    except (DockerException, OSError) as error:
        cause = error.explanation if isinstance(error, APIError) and error.explanation else error
        raise InputError(f"Docker could not {what}: {' '.join(str(cause).split())}") from error


def owner_label() -> dict[str, str]:
    return {LABEL: f"{_machine()} {os.getpid()} {_start_time(os.getpid()):.0f}"}


def remove_orphans(api: docker.APIClient) -> int:
    """Remove the containers whose run has died, and return how many there were."""
    with docker_request("list its containers"):
        orphans = [found for found in api.containers(all=True, filters={"label": LABEL}) if _is_orphan(found)]
    for orphan in orphans:
        remove(api, orphan["Id"])
    return len(orphans)


def remove(api: docker.APIClient, container: str) -> None:
    """Remove a container. If that fails, the container keeps its label and the next sweep finds it."""
    with suppress(NotFound, APIError, OSError):
        api.remove_container(container, v=True, force=True)


def _is_orphan(container: Mapping[str, Any]) -> bool:
    try:
        machine, pid, started = container["Labels"][LABEL].rsplit(" ", 2)
        if machine == _machine():
            return (
                abs(_start_time(int(pid)) - float(started)) > 2
                or psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
            )
    except psutil.NoSuchProcess:
        return True
    except (ValueError, psutil.Error):
        return False
    # The owner is on another machine, so there is no way to tell whether it is alive.
    return bool(container["State"] != "running" and container["Created"] < time.time() - _SECONDS_TO_KEEP_REMOTE)


def _machine() -> str:
    """Identify the host and process namespace, within which process ids are comparable."""
    with suppress(OSError):
        return f"{socket.gethostname()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    return socket.gethostname()


def _start_time(pid: int) -> float:
    """Return a process's start time, in seconds since boot so that setting the clock does not affect it."""
    return psutil.Process(pid).create_time() - psutil.boot_time()
