"""`thinkingbox new`."""

import shlex
from pathlib import Path
from typing import Annotated

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import format_count, print_note, print_result
from thinkingbox.cli.options import NewFolder, option


def new(
    folder: NewFolder,
    from_openapi: Annotated[
        str | None, option("Make a suite over the REST API that this OpenAPI file or URL describes.", metavar="SPEC")
    ] = None,
    url: Annotated[
        str | None,
        option(
            "The address of that API's test server. It is never taken from SPEC.",
            "--url",
            metavar="URL",
            default="${TEST_SERVER_URL}",
        ),
    ] = None,
) -> None:
    """Write a small, complete domain to adapt into your own, or a suite over your REST API.

    Examples:
      thinkingbox new shop
      thinkingbox eval --suite shop
      thinkingbox new desk --from-openapi api.yaml --url http://localhost:8000
    """
    from thinkingbox.suites.folder.scaffold import scaffold

    suite = shlex.quote(f"./{folder}" if str(folder).startswith(("-", "~")) else str(folder))
    if from_openapi is not None:
        _new_from_openapi(folder, suite, from_openapi, url)
        return
    if url is not None:
        raise InputError("--url goes with --from-openapi.")
    files = scaffold(folder)
    print_result(
        f"Wrote {', '.join(files)} in {folder}.",
        f"To check its tasks: thinkingbox validate --suite {suite}",
        f"To run them:        thinkingbox eval --suite {suite}",
    )


def _new_from_openapi(folder: Path, suite: str, spec: str, url: str | None) -> None:
    from thinkingbox.suites.folder.openapi_scaffold import OPERATIONS_FILE, scaffold_from_openapi

    written = scaffold_from_openapi(folder, spec, url)
    for problem in written.api.unreadable.values():
        print_note(f"warning: {problem}")
    choose = "In suite.yaml, delete the tools that your agent does not use."
    if OPERATIONS_FILE in written.files:
        choose = "In suite.yaml, list the tools that your agent uses, or wait for `import` to print that list."
    print_result(
        f"Wrote {', '.join(written.files)} in {folder}, with {format_count(len(written.api.operations), 'tool')}.",
        f"1. {choose}",
        "2. Start your test server, and set these in the environment or in .env:",
        *(f"     {name}: {meaning}" for name, meaning in written.variables.items()),
        f"3. Write a task like tasks/_example.yaml, or draft some from recorded chats: thinkingbox import FILE --suite {suite}",
        f"4. Check them: thinkingbox validate --suite {suite}",
    )
