"""Finds what pip must install in CI to get the thinkingbox that is running here."""

import json
import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from thinkingbox.base.errors import InputError
from thinkingbox.runner.plan.git_state import git_output

_EXAMPLES = "--install 'thinkingbox @ git+https://HOST/PATH@COMMIT', or a wheel in the repository: --install ./FILE.whl"


def installed_requirement() -> str:
    """Return a requirement that is pinned to this installation's source.

    A bare name would not do, since an index may have another project of this name.
    """
    installed = distribution("thinkingbox")
    record = installed.read_text("direct_url.json")
    if record is None:
        return f"thinkingbox=={installed.version}"
    origin = json.loads(record)
    requirement = _from_origin(origin["url"], origin.get("vcs_info", {}).get("commit_id"))
    if requirement is None:
        raise InputError(
            f"thinkingbox was installed from a place that CI cannot reach. Say where to get it: {_EXAMPLES}"
        )
    return requirement


def _from_origin(url: str, commit: str | None) -> str | None:
    address = urlsplit(url)
    if address.scheme != "file":
        return _from_git(url, commit) if commit else f"thinkingbox @ {url}"
    source = Path(url2pathname(address.path)).resolve()
    if (source / ".git").exists():
        remote = git_output(source, "remote", "get-url", "origin")
        return _from_git(remote or "", commit or git_output(source, "rev-parse", "HEAD"))
    if source.is_relative_to(Path.cwd()):
        return f"./{source.relative_to(Path.cwd()).as_posix()}"
    return None


def _from_git(remote: str, commit: str | None) -> str | None:
    """Return a requirement over HTTPS with no user name or password, since CI has none of the user's credentials."""
    address = urlsplit(re.sub(r"^\w+@([\w.-]+):", r"ssh://\1/", remote))
    if not address.hostname or not commit:
        return None
    host = address.netloc.rpartition("@")[2] if address.scheme == "https" else address.hostname
    return f"thinkingbox @ git+https://{host}{address.path}@{commit}"
