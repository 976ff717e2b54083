"""`thinkingbox view`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thinkingbox.base.errors import InputError
from thinkingbox.base.terminal.output import print_note
from thinkingbox.cli.latest_run import RUNS_FOLDER, latest_run

_USUAL_PORT = 7575


def view(
    folders: Annotated[
        list[Path] | None,
        Argument(
            metavar="FOLDER", help="A run, or a folder of runs.", show_default="runs/, starting at its latest run"
        ),
    ] = None,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="The port on 127.0.0.1.", show_default=f"{_USUAL_PORT}, or any free one"),
    ] = None,
) -> None:
    """Browse runs, their trials and their findings in a web page.

    Examples:
      thinkingbox view  # the latest run, with a link to the others
      thinkingbox view runs/before runs/after
    """
    import uvicorn

    from thinkingbox.base.listening import LOOPBACK, listen, refuse_cross_site_requests, url_of
    from thinkingbox.reports.web.app import create_viewer
    from thinkingbox.reports.web.run_index import RunIndex

    first = folders[0] if folders else latest_run()
    index = RunIndex(folders or [RUNS_FOLDER])
    first_page = "/" if folders and len(folders) > 1 else index.page_of(first)
    try:
        listener = listen(LOOPBACK, _USUAL_PORT if port is None else port)
    except InputError:
        if port is not None:
            raise
        listener = listen(LOOPBACK, 0)
    with listener:
        print_note(f"Viewing at {url_of(LOOPBACK, listener.getsockname()[1])}{first_page}  (Ctrl-C stops it)")
        config = uvicorn.Config(
            refuse_cross_site_requests(create_viewer(index), LOOPBACK), log_level="warning", ws="none"
        )
        uvicorn.Server(config).run([listener])
