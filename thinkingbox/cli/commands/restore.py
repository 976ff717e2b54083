"""`thinkingbox restore`."""

from typing import Annotated

from thinkingbox.base.errors import InputError, ServerError
from thinkingbox.base.terminal.output import print_result
from thinkingbox.cli.options import option


def restore(
    suite: Annotated[str, option("The folder of a suite with a `url` and a `database`.", "--suite", metavar="DIR")],
    keep: Annotated[bool, option("Keep the changes that the killed run did not see.", "--keep")] = False,
    everything: Annotated[bool, option("Undo those changes too.", "--all")] = False,
) -> None:
    """Put a test server's database back as it was, after a run was killed during a trial.

    Examples:
      thinkingbox restore --suite support
      thinkingbox restore --suite support --keep
    """
    from thinkingbox.episode.backends.external.database.undone_rows import DAYS_KEPT, undone_folder
    from thinkingbox.suites.folder.restoring import restore_databases

    if keep and everything:
        raise InputError("Give --keep or --all, and not both.")
    try:
        found = restore_databases(suite, "all" if everything else "trial" if keep else None)
    except ServerError as fault:
        raise InputError(str(fault)) from None
    for name, was_dirty in found.items():
        print_result(f"Undid the unfinished trial in {name}." if was_dirty else f"{name} holds no unfinished trial.")
    if undone_folder().is_dir():
        print_result(f"The changes that were undone in the last {DAYS_KEPT} days are saved in {undone_folder()}.")
