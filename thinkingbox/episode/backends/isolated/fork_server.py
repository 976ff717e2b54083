"""Forks a server for each trial. This process has done the imports and runs no thread, so a fork is fast and safe.

`multiprocessing` also has a fork server, but its children rerun the caller's main module and outlive a killed parent.

Stdin is a socket. Each request names a server and carries two sockets: the child's channel and a lifeline. When the
other end of the lifeline is shut down, the child is killed and its exit code is sent back on the lifeline.

This file imports nothing from thinkingbox and keeps to Python 3.10, because an external benchmark's interpreter also
runs it.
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
"""Does the imports for a request, and returns the function that the child runs."""


def _become_server(serve: Callable[[], object], channel: int, others: list[int]) -> NoReturn:
    status = 1
    try:
        os.dup2(channel, 0)
        os.dup2(channel, 1)
        sys.stdout = os.fdopen(1, "w", closefd=False)  # The old object may still treat its descriptor as a file.
        for descriptor in (channel, *others):  # Kept open, another trial's lifeline would never close.
            os.close(descriptor)
        serve()
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)


def _start(prepare: Prepare, control: socket.socket, watched: selectors.BaseSelector) -> bool:
    """Fork a child for the next request. Return False if the control socket has closed."""
    request, descriptors, *_ = socket.recv_fds(control, REQUEST_SIZE, 2, socket.MSG_WAITALL)
    if len(descriptors) < 2:
        return False
    channel, lifeline = descriptors
    serve = prepare(request.decode().strip())
    gc.freeze()  # Otherwise a child's collector would touch, and so copy, every page.
    child = os.fork()
    if child == 0:
        _become_server(serve, channel, [lifeline, *(key.fd for key in watched.get_map().values() if key.data)])
    os.close(channel)
    watched.register(lifeline, selectors.EVENT_READ, child)
    return True


def _reap(lifeline: int, child: int) -> None:
    os.kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with suppress(OSError):
        os.write(lifeline, str(code).encode())
    os.close(lifeline)


def main(prepare: Prepare) -> None:
    """Serve requests until stdin closes, and then kill the process group, which this process leads."""
    control = socket.socket(fileno=0)
    watched = selectors.PollSelector()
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
