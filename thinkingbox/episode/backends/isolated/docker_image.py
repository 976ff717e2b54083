"""Builds the image for a trial's server from the installed code, so that the tools inside it are identical."""

import io
import os
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path

from docker import APIClient
from docker.errors import NotFound

from thinkingbox.base import plugins
from thinkingbox.base.errors import InputError
from thinkingbox.base.extras import read_packaged_file
from thinkingbox.base.importing import FOLDER_PACKAGE, imported_files
from thinkingbox.base.processes import python_command
from thinkingbox.base.records.serialization import Json, digest
from thinkingbox.base.terminal.output import print_note
from thinkingbox.episode.backends.isolated import required_packages
from thinkingbox.episode.backends.isolated.docker_engine import docker_request

BASE_VARIABLE = "THINKINGBOX_BASE_IMAGE"
REPOSITORY = "thinkingbox-sandbox"


def base_image(api: APIClient) -> str:
    """Return the id of an image that has `python3` and pip, and pull the image if needed."""
    name = os.environ.get(BASE_VARIABLE) or f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    if found := image_id(api, name):
        return found
    print_note(f"Pulling {name}. {BASE_VARIABLE} can name another image that has Python.")
    with docker_request(f"pull {name}"):
        _follow(api.pull(name, stream=True, decode=True), f"pull {name}")
    return image_id(api, name) or name


def untrusted_image(api: APIClient, name: str) -> str:
    """Return the id of an agent's image, after checking that it declares no volume."""
    found = _inspect(api, name)
    if not found:
        raise InputError(f"Docker has no image {name}. Build or pull it first.")
    if volumes := (found.get("Config") or {}).get("Volumes"):
        raise InputError(f"{name} declares the volume {min(volumes)}, with which it could fill this disk. Use /tmp.")
    return str(found["Id"])


def image_id(api: APIClient, name: str) -> str | None:
    return _inspect(api, name).get("Id")


def _inspect(api: APIClient, name: str) -> Json:
    with docker_request(f"look up the image {name}"):
        try:
            return dict(api.inspect_image(name))  # type: ignore[no-untyped-call]
        except NotFound:
            return {}


def sandbox_image(api: APIClient, addresses: Iterable[str]) -> str:
    """Return the tag of the domains' image. The tag is a digest of the content, so each version is built once."""
    base = base_image(api)
    files = _context(frozenset(addresses))
    tag = f"{REPOSITORY}:{digest([base, {name: sha256(data).hexdigest() for name, data in files.items()}])}"
    if not image_id(api, tag):
        print_note(f"Building the image {tag}.")
        with docker_request(f"build {tag}"):
            archive = _archive(files)
            arguments = {"BASE_IMAGE": base}
            log = api.build(
                fileobj=archive, custom_context=True, tag=tag, buildargs=arguments, forcerm=True, decode=True
            )
            _follow(log, f"build {tag}")
    return tag


@cache
def _context(addresses: frozenset[str]) -> dict[str, bytes]:
    """Return the build context. Imported libraries are pinned to the installed versions, and the rest is copied."""
    command, environment = python_command(required_packages.__name__, *sorted(addresses))
    imported = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.split()
    ours = {"thinkingbox", *(point.dist.name for point in plugins.installed("sandbox").values() if point.dist)}
    providers = packages_distributions()
    libraries: set[str] = set()
    files: dict[str, bytes] = {}
    for package in (module for module in imported if "." not in module):
        theirs = set(providers.get(package, ())) - ours
        if len(theirs) > 1:  # Several libraries share a namespace such as `opentelemetry`, and few of them may be used.
            theirs = {name for name in theirs if _provides_any(name, imported)} or theirs
        if theirs:
            libraries |= {f"{name}=={version(name)}\n" for name in theirs}
        else:
            files |= {f"source/{name}": file.read_bytes() for name, file in _files_of(package)}
    recipe = read_packaged_file("docker/sandbox.Dockerfile")
    return files | {"Dockerfile": recipe.encode(), "requirements.txt": "".join(sorted(libraries)).encode()}


def _provides_any(library: str, modules: Iterable[str]) -> bool:
    files = {file.as_posix() for file in distribution(library).files or ()}
    paths = [module.replace(".", "/") for module in modules]
    return any(f"{path}.py" in files or f"{path}/__init__.py" in files for path in paths)


def _files_of(package: str) -> Iterator[tuple[str, Path]]:
    spec = find_spec(package)
    if package.startswith(FOLDER_PACKAGE):  # Copy only what is imported: the folder also holds the suite's tasks.
        assert spec and spec.submodule_search_locations
        [home] = spec.submodule_search_locations
        yield from ((f"{package}/{file.relative_to(home).as_posix()}", file) for file in imported_files(package))
    elif spec and spec.submodule_search_locations:
        for folder in map(Path, spec.submodule_search_locations):
            for file in folder.rglob("*"):
                name = file.relative_to(folder.parent)
                if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
                    yield name.as_posix(), file
    elif spec and spec.origin:
        yield Path(spec.origin).name, Path(spec.origin)


def _archive(files: Mapping[str, bytes]) -> io.BytesIO:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, data in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    archive.seek(0)
    return archive


def _follow(log: Iterable[Mapping[str, str]], what: str) -> None:
    """Read a pull or build log to its end, and raise an `InputError` with the cause if it reports an error."""
    printed = ""
    for entry in log:
        printed = (printed + entry.get("stream", ""))[-2000:]
        if "error" in entry:
            lines = re.sub(r"\x1b\[[0-9;]*m", "", printed).splitlines()
            said = [line for line in lines if not re.match(r"Step \d+/| --->|Removing intermediate", line)]
            cause = [line for line in said if line.startswith("ERROR")][:1] or [*said[-3:], entry["error"]]
            raise InputError(f"Docker could not {what}: {' '.join(cause)}")
