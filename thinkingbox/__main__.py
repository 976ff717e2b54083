"""The entry of the `thinkingbox` program. It imports little, so that an action of `play` is answered quickly."""

import io
import sys

from thinkingbox.base.garbage_collection import collect_rarely
from thinkingbox.cli.play_arguments import PlayArguments


def main() -> None:
    collect_rarely()
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if sys.argv[1:2] == ["play"]:
        arguments = PlayArguments(sys.argv[2:])
        if arguments.is_single_action:
            from thinkingbox.cli.resident.client import run_action

            sys.exit(run_action(arguments))
    from thinkingbox.cli import main as program

    program.main()


if __name__ == "__main__":
    main()
