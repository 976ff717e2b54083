"""Forks a server for each trial. It has done the imports and runs no thread, so a fork is quick and safe.

`multiprocessing` has a fork server too, but its children run the caller's main module again, and outlive a killed parent.

Its stdin is a socket. Each request names a server and carries two sockets: the child's channel, and a leash. When the
other end of the leash is shut, the child is killed, and its exit code is sent back on it.

It imports nothing of ours and keeps to Python 3.10, since another benchmark's interpreter runs it too.
"""

import gc
import os
import selectors
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from typing import NoReturn

REQUEST_SIZE = 4096
Prepare = Callable[[str], Callable[[], object]]
"""Does a request's imports, and returns what the child runs."""


def _become_server(serve: Callable[[], object], channel: int, others: list[int]) -> NoReturn:
    status = 1
    try:
        os.dup2(channel, 0)
        os.dup2(channel, 1)
        sys.stdout = os.fdopen(1, "w", closefd=False)  # The old one may take its descriptor for a file.
        for descriptor in (channel, *others):  # Held here, another trial's leash would never read as shut.
            os.close(descriptor)
        serve()
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)


def _start(prepare: Prepare, control: socket.socket, watched: selectors.BaseSelector) -> bool:
    request, descriptors, *_ = socket.recv_fds(control, REQUEST_SIZE, 2, socket.MSG_WAITALL)
    if len(descriptors) < 2:
        return False
    channel, leash = descriptors
    serve = prepare(request.decode().strip())
    gc.freeze()  # Or a child's collector would touch, and so copy, every page.
    if not (child := os.fork()):
        _become_server(serve, channel, [leash, *(key.fd for key in watched.get_map().values() if key.data)])
    os.close(channel)
    watched.register(leash, selectors.EVENT_READ, child)
    return True


def _reap(leash: int, child: int) -> None:
    os.kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with suppress(OSError):
        os.write(leash, str(code).encode())
    os.close(leash)


def main(prepare: Prepare) -> None:
    """It leads a process group, and takes the group with it."""
    control, watched = socket.socket(fileno=0), selectors.PollSelector()
    watched.register(control, selectors.EVENT_READ)
    try:
        while True:
            for key, _ in watched.select():
                if key.data:
                    watched.unregister(key.fd)
                    _reap(key.fd, key.data)
                elif not _start(prepare, control, watched):
                    return
    except Exception:
        traceback.print_exc()
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(resolve_name(sys.argv[1]))
