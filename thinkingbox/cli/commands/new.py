"""`thinkingbox new`."""

import shlex

from thinkingbox.base.terminal.output import print_result
from thinkingbox.cli.options import NewFolder


def new(folder: NewFolder) -> None:
    """Write a small, complete domain to adapt into your own.

    Examples:
      thinkingbox new shop
      thinkingbox eval --suite shop
    """
    from thinkingbox.suites.folder.scaffold import scaffold

    files = scaffold(folder)
    suite = shlex.quote(f"./{folder}" if str(folder).startswith(("-", "~")) else str(folder))
    print_result(
        f"Wrote {', '.join(files)} in {folder}.",
        f"To check its tasks: thinkingbox validate --suite {suite}",
        f"To run them:        thinkingbox eval --suite {suite}",
    )
