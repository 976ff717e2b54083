"""Writes the suite that `thinkingbox new --from-openapi` starts from."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from thinkingbox.base.atomic_write import new_folder
from thinkingbox.base.errors import InputError
from thinkingbox.base.secret_detection import holds_key
from thinkingbox.episode.backends.external.rest.api import RestApi
from thinkingbox.episode.backends.external.rest.document import download_description, is_url, read_description
from thinkingbox.suites.folder.scaffold import name_for

URL_VARIABLE, DATABASE_VARIABLE, TOKEN_VARIABLE = "TEST_SERVER_URL", "TEST_DATABASE_URL", "TEST_API_TOKEN"
MAX_LISTED_TOOLS = 30
"""With more operations than this, it is less work to name the wanted ones than to delete the rest."""
OPERATIONS_FILE = "operations.txt"
_FEW_TOOLS = """\
  # Delete the operations that your agent does not use. `- my_name: operation` renames one.
  tools:
"""
_MANY_TOOLS = f"""\
  # Every operation in {OPERATIONS_FILE} is a tool. To keep fewer, list names or patterns such as "*Order*".
  # `thinkingbox import` prints this line with those that your tasks use.
  tools: ["*"]"""
_SUITE = """\
format: 1
role: {role}
# policy: policy.md  # The rules that the agent must follow.
# now: today UTC  # Tell the agent the date, in the time zone that the server goes by.
server:
  openapi: {spec}
  url: {url}
  # The test server's own database. Each trial starts from what it holds, and leaves it as it was.
  database: ${{{database}}}
{headers}
{tools}
"""
_TASK = """\
# Copy this file to a name that does not start with _, and fill it in.
# setup:  # Calls that make the rows which the task starts with.
#   - tool: {tool}
#     arguments: {{{arguments}}}
#     creates: THE-ROW  # The rest of the file can use this name for the new row's id.
brief:
  opening: What the user says first.
  leaves: true  # The user ends the chat once the agent asks for nothing more.
steps:  # The calls that a right agent makes. What they leave in the database is the expected state.
  - tool: {tool}
    arguments: {{{arguments}}}
"""


@dataclass(frozen=True)
class WrittenSuite:
    files: tuple[str, ...]
    api: RestApi
    variables: dict[str, str]
    """The environment variables that the suite needs, with what each must hold."""


def scaffold_from_openapi(folder: Path, spec: str, url: str | None) -> WrittenSuite:
    """Write a suite over the API that `spec` describes. The server's address is `url`, or else left to a variable."""
    name_for(folder)
    for option, text in {"--from-openapi": spec, "--url": url or ""}.items():
        if is_url(text) and (re.match(r"\w+://[^/]*@", text) or holds_key(text)):
            raise InputError(f"{option} holds a password or a key, which would be written into suite.yaml.")
    description = download_description(spec, {}, spec) if is_url(spec) else read_description(Path(spec).expanduser())
    api = RestApi(description)
    if not api.operations:
        raise InputError(
            f"{spec} has no operation that can be a tool. {next(iter(api.unreadable.values()), '')}".strip()
        )
    variables = {}
    if url is None:
        ending = f", with any base path (the description has {api.base_path})" if api.base_path else ""
        variables[URL_VARIABLE] = f"the test server's address{ending}"
    else:
        _require_base_path(url, api)
    variables[DATABASE_VARIABLE] = "its database, as postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE"
    header, word = api.credential_header() or ("Authorization", "Bearer")
    headers = f"headers: {{{_scalar(header)}: {_scalar(f'{word} ${{{TOKEN_VARIABLE}}}'.strip())}}}"
    if api.credential_header():
        variables[TOKEN_VARIABLE] = f"what follows `{f'{header}: {word}'.strip()}` in a request"
        api = RestApi(description, [header])
    else:
        headers = f"# {headers}"
    listed = [f"{_scalar(name)}  # {_one_line(each.route)}" for name, each in api.operations.items()]
    is_large = len(listed) > MAX_LISTED_TOOLS
    suite = _SUITE.format(
        role=_scalar(f"You help users of {api.title or 'this service'}, and act for them through its API."),
        spec=_scalar(spec if is_url(spec) else _relative(Path(spec).expanduser(), folder)),
        url=_scalar(url) if url else f"${{{URL_VARIABLE}}}",
        database=DATABASE_VARIABLE,
        headers=f"  {headers}",
        tools=_MANY_TOOLS if is_large else _FEW_TOOLS + "\n".join(f"    - {line}" for line in listed),
    )
    files = {"suite.yaml": suite, "tasks/_example.yaml": _example_task(api)}
    if is_large:
        files[OPERATIONS_FILE] = "".join(f"{line}\n" for line in listed)
    with new_folder(folder) as draft:
        (draft / "tasks").mkdir()
        for name, text in files.items():
            (draft / name).write_text(text, encoding="utf-8", errors="replace")
    return WrittenSuite(tuple(files), api, variables)


def _require_base_path(url: str, api: RestApi) -> None:
    """The description's base path is never added unasked: on a shared gateway, /prod is a path."""
    if not is_url(url) or re.search(r"[?#]", url):
        raise InputError("--url must be the test server's address, such as http://localhost:8000.")
    if api.base_path and not urlsplit(url).path:
        raise InputError(
            f"The description puts {api.base_path} before every path. If the test server does too, give "
            f"--url {url}{api.base_path}. If it has no base path, give --url {url}/."
        )


def _example_task(api: RestApi) -> str:
    """Return a task to fill in, which shows the first operation that creates something."""
    name = min(api.operations, key=lambda name: api.operations[name].route.method != "POST")
    required = api.operations[name].tool(name).input_schema.get("required", [])
    return _TASK.format(tool=_scalar(name), arguments=", ".join(f"{_scalar(key)}: VALUE" for key in required))


def _relative(file: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(file.absolute(), folder.resolve())).as_posix()
    except ValueError:  # It is on another drive.
        return file.absolute().as_posix()


def _scalar(text: str) -> str:
    """Return a text as YAML, in quotes unless it is plain."""
    is_plain = re.fullmatch(r"[\w./][\w./-]*|https?://[\w./:-]*[\w/]", text) and text.lower() != "null"
    return text if is_plain else json.dumps(_one_line(text), ensure_ascii=False)


def _one_line(value: object) -> str:
    return "".join(character if character.isprintable() else " " for character in str(value))
