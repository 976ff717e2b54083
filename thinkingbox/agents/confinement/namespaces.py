"""Starts a shell command in Linux namespaces in which some paths cannot be read. It needs no privileges.

Starting Python costs several times what the namespaces do, so `fork_server` runs this file, and forks for each trial.
As a script, it only tries whether the system allows all this. It imports nothing from thinkingbox.
"""

# Importing pathlib would slow every fork.
# ruff: noqa: PTH110, PTH112, PTH123

import ctypes
import marshal
import os
import socket
import struct
import sys
from collections.abc import Callable
from typing import NoReturn, TypedDict

CANNOT_START = 126
NUMBER = struct.Struct("i")
"""The form in which a command's process id is sent, and later its exit status."""

_CLONE_NEWNS, _CLONE_NEWUSER, _CLONE_NEWPID = 0x20000, 0x10000000, 0x20000000
_MS_RDONLY, _MS_NOSUID, _MS_NODEV, _MS_NOEXEC, _MS_REMOUNT, _MS_BIND = 1, 2, 4, 8, 32, 4096
_INERT = _MS_NOSUID | _MS_NODEV | _MS_NOEXEC
_PR_CAPBSET_DROP = 24
_CAP_DAC_READ_SEARCH, _CAP_SYS_PTRACE, _CAP_SYS_ADMIN = 2, 19, 21
_SIGPIPE, _SIGXFSZ = 13, 25


class Request(TypedDict):
    """A command to start. Texts are bytes, since this process may have another encoding than its client."""

    script: bytes
    folder: bytes
    environment: dict[bytes, bytes]
    hidden: list[bytes]
    hides_processes: bool
    """Whether the command sees only its own processes."""


def prepare(_request: str) -> Callable[[], None]:
    libc = ctypes.CDLL(None, use_errno=True)
    return lambda: _serve(libc)


def _serve(libc: ctypes.CDLL) -> None:
    """Start the command that stdin, a socket, asks for. Its stdin, stdout and stderr come first on that socket."""
    channel = socket.socket(fileno=0)
    streams = socket.recv_fds(channel, 1, 3)[1]
    with channel.makefile("rb") as sent:
        request = marshal.loads(sent.read())
    command = _start(libc, request, streams)
    for stream in streams:
        os.close(stream)
    channel.sendall(NUMBER.pack(command))
    channel.sendall(NUMBER.pack(_exit_status(command)))


def _start(libc: ctypes.CDLL, request: Request, streams: list[int]) -> int:
    """Start a command, and return its process id. We map its ids, since only a process outside may map several."""
    ours, theirs = socket.socketpair()
    command = os.fork()
    if command == 0:
        ours.close()
        _become_command(libc, request, streams, theirs)
    theirs.close()
    with ours:
        if ours.recv(1):
            try:
                _map_ids(command)
                ours.send(b"!")
            except OSError as error:
                os.write(streams[2], _failure(error))
    return command


def _become_command(libc: ctypes.CDLL, request: Request, streams: list[int], parent: socket.socket) -> NoReturn:
    try:
        os.setsid()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        _check(libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS), "unshare")
        with parent:
            parent.send(b"!")
            is_mapped = parent.recv(1)
        if is_mapped:  # Otherwise the parent has said why not.
            _confine(libc, request)
            os.execve("/bin/sh", [b"/bin/sh", b"-c", request["script"]], request["environment"])
    except (OSError, ValueError) as error:
        os.write(2, _failure(error))
    finally:
        os._exit(CANNOT_START)


def _confine(libc: ctypes.CDLL, request: Request) -> None:
    for path in request["hidden"]:
        _hide(libc, os.fsdecode(path))
    os.chdir(request["folder"])  # A folder that is entered before the mounts would still show what they cover.
    if request["hides_processes"]:
        _enter_process_namespace(libc)
    # Any other user loses all capabilities at exec. With these, root could undo the mounts or read around them.
    for capability in (_CAP_DAC_READ_SEARCH, _CAP_SYS_PTRACE, _CAP_SYS_ADMIN):
        _check(libc.prctl(_PR_CAPBSET_DROP, ctypes.c_ulong(capability), None, None, None), "prctl")
    for number in (_SIGPIPE, _SIGXFSZ):  # Python ignores these, and the command would inherit that.
        libc.signal(number, None)


def _failure(error: Exception) -> bytes:
    return os.fsencode(f"it cannot be confined: {error}\n")


def _exit_status(child: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _map_ids(target: int) -> None:
    """Map our ids into the target's namespace. Root maps every id, so that it can still use other users' files."""
    if os.geteuid() != 0:
        _write(f"/proc/{target}/setgroups", "deny")
    for name, own in (("uid_map", os.geteuid()), ("gid_map", os.getegid())):
        ranges = [f"{own} {own} 1"]
        if os.geteuid() == 0:
            with open(f"/proc/self/{name}", "rb") as file:
                ranges = [f"{int(first)} {int(first)} {int(count)}" for first, _, count in map(bytes.split, file)]
        _write(f"/proc/{target}/{name}", "\n".join(ranges))


def _hide(libc: ctypes.CDLL, path: str) -> None:
    """Make a folder look empty, or a file unreadable even for root: it becomes a device on a mount that allows none."""
    try:
        if os.path.isdir(path):
            _mount(libc, b"tmpfs", path, b"tmpfs", _INERT | _MS_RDONLY)
        elif os.path.exists(path):
            _mount(libc, b"/dev/null", path, None, _MS_BIND)
            _mount(libc, None, path, None, _MS_BIND | _MS_REMOUNT | _INERT | _MS_RDONLY)
    except OSError:
        # The journal of another run's database may vanish at any time, and its mount vanishes with it.
        if os.path.exists(path) and not path.endswith(("-wal", "-shm", "-journal")):
            raise


def _enter_process_namespace(libc: ctypes.CDLL) -> None:
    """Enter a process namespace, and return in a grandchild. The child is init, whose exit kills all the rest."""
    _check(libc.unshare(_CLONE_NEWPID), "unshare")
    _continue_in_child()
    _mount(libc, b"proc", "/proc", b"proc", _INERT)
    # Programs name temporary files after their process id, so trials in flight must not all count from 2.
    if os.path.exists("/proc/sys/kernel/ns_last_pid"):
        with open("/proc/sys/kernel/pid_max", "rb") as file:
            _write("/proc/sys/kernel/ns_last_pid", str(int.from_bytes(os.urandom(4)) % int(file.read())))
    _continue_in_child()


def _continue_in_child() -> None:
    """Fork, and return in the child. The parent reaps orphans, and exits with the child's status as a shell would."""
    child = os.fork()
    if child == 0:
        return
    while True:
        ended, status = os.wait()
        if ended == child:
            code = os.waitstatus_to_exitcode(status)
            os._exit(code if code >= 0 else 128 - code)


def _mount(libc: ctypes.CDLL, source: bytes | None, target: str, kind: bytes | None, flags: int) -> None:
    _check(libc.mount(source, os.fsencode(target), kind, ctypes.c_ulong(flags), None), f"mount on {target}")


def _write(path: str, text: str) -> None:
    with open(path, "wb", buffering=0) as file:
        file.write(text.encode())


def _check(result: int, what: str) -> None:
    if result != 0:
        raise OSError(f"{what}: {os.strerror(ctypes.get_errno())}")


def _try_confining(*, hides_processes: bool) -> int:
    """Run an empty command with a file and a folder hidden, and return its exit status."""
    file = os.fsencode(__file__)
    hidden = [file, file.rpartition(b"/")[0]]
    request = Request(script=b"exit 0", folder=b"/", environment={}, hidden=hidden, hides_processes=hides_processes)
    return _exit_status(_start(ctypes.CDLL(None, use_errno=True), request, [os.dup(number) for number in range(3)]))


if __name__ == "__main__":
    sys.exit(_try_confining(hides_processes=sys.argv[1] == "own"))
