"""The Docker engine, and whose each of our containers is."""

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
_SECONDS_A_REQUEST = 300
_SECONDS_TO_KEEP_A_STRANGERS = 3600


def connect(purpose: str) -> docker.APIClient:
    try:
        return docker.from_env(timeout=_SECONDS_A_REQUEST).api
    except DockerException as error:
        where = os.environ.get("DOCKER_HOST") or "its usual socket"
        cause = f"this user may not use {where}" if "Permission denied" in str(error) else f"none answers at {where}"
        raise InputError(f"{purpose} needs a Docker engine, and {cause}.") from error


@contextmanager
def asking(what: str) -> Iterator[None]:
    """For a request that no trial can do without."""
    try:
        yield
    except (DockerException, OSError) as error:
        cause = error.explanation if isinstance(error, APIError) and error.explanation else error
        raise InputError(f"Docker could not {what}: {' '.join(str(cause).split())}") from error


def owner_label() -> dict[str, str]:
    return {LABEL: f"{_machine()} {os.getpid()} {_born(os.getpid()):.0f}"}


def sweep(api: docker.APIClient) -> int:
    """Remove the containers whose run has died, and count them."""
    with asking("list its containers"):
        orphans = [found for found in api.containers(all=True, filters={"label": LABEL}) if _is_orphan(found)]
    for orphan in orphans:
        remove(api, orphan["Id"])
    return len(orphans)


def remove(api: docker.APIClient, container: str) -> None:
    """One that cannot be removed now is still labelled, for the next sweep."""
    with suppress(NotFound, APIError, OSError):
        api.remove_container(container, v=True, force=True)


def _is_orphan(container: Mapping[str, Any]) -> bool:
    try:
        machine, pid, born = container["Labels"][LABEL].rsplit(" ", 2)
        if machine == _machine():
            return abs(_born(int(pid)) - float(born)) > 2 or psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except (ValueError, psutil.Error):
        return False
    # Its owner cannot be seen from here.
    return bool(container["State"] != "running" and container["Created"] < time.time() - _SECONDS_TO_KEEP_A_STRANGERS)


def _machine() -> str:
    """Process ids mean the same only where this does."""
    with suppress(OSError):
        return f"{socket.gethostname()}/{Path('/proc/self/ns/pid').stat().st_ino}"
    return socket.gethostname()


def _born(pid: int) -> float:
    """Counted from the boot, so that setting the clock changes nothing."""
    return psutil.Process(pid).create_time() - psutil.boot_time()
