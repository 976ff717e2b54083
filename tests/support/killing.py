"""Kills a command while it writes, in a new folder for each moment.

`python killing.py MOMENTS ARGUMENTS...` runs the command in a copy of the folder `start`, named `killed-N`. MOMENTS is a
number of bytes, which kills it when a file grows past that, or `every`: before each change that it makes to that folder.
"""

import itertools
import os
import resource
import shutil
import signal
import sys
from pathlib import Path

from thinkingbox.cli.main import run

CHANGES = ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir")


def kill_at_size(size):
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def kill_at_change(number):
    changes, here = itertools.count(1), Path.cwd()

    def hook(event, details):
        if (
            event not in CHANGES
            or isinstance(details[0], int)
            or here not in Path(os.fsdecode(details[0])).absolute().parents
        ):
            return
        only_reads = event == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR)
        if not only_reads and next(changes) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def was_killed(arguments, folder, arm, moment):
    shutil.copytree("start", folder)
    child = os.fork()
    if child == 0:
        os.chdir(folder)
        arm(moment)
        os._exit(run(arguments))
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def main(moments, *arguments):
    if moments != "every":
        assert was_killed(arguments, "killed-1", kill_at_size, int(moments))
        return
    shutil.copytree("start", "whole")
    os.chdir("whole")
    assert run(arguments) == 0  # The children then have nothing left to import.
    os.chdir("..")
    for number in itertools.count(1):
        if not was_killed(arguments, f"killed-{number}", kill_at_change, number):
            shutil.rmtree(Path(f"killed-{number}"))
            return


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    main(*sys.argv[1:])
