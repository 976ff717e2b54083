"""Starts a shell command in Linux namespaces in which some paths cannot be read. It needs no privileges.

    python -I -S namespaces.py all|own COMMAND PATH...

With `own`, the command sees only its own processes. This file is run once for each trial, so it imports almost nothing.
"""

# Importing pathlib would slow every start.
# ruff: noqa: PTH109, PTH110, PTH112, PTH123

import ctypes
import os
import sys

CANNOT_START = 126

_CLONE_NEWNS, _CLONE_NEWUSER, _CLONE_NEWPID = 0x20000, 0x10000000, 0x20000000
_MS_RDONLY, _MS_NOSUID, _MS_NODEV, _MS_NOEXEC, _MS_REMOUNT, _MS_BIND = 1, 2, 4, 8, 32, 4096
_INERT = _MS_NOSUID | _MS_NODEV | _MS_NOEXEC
_PR_CAPBSET_DROP = 24
_CAP_DAC_READ_SEARCH, _CAP_SYS_PTRACE, _CAP_SYS_ADMIN = 2, 19, 21
_SIGPIPE, _SIGXFSZ = 13, 25


def main(processes: str, command: str, *hidden: str) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    folder = os.getcwd()
    _enter_user_namespace(libc)
    for path in hidden:
        _hide(libc, path)
    os.chdir(folder)
    if processes == "own":
        _enter_process_namespace(libc)
    # Any other user loses all capabilities at exec. With these, root could undo the mounts or read around them.
    for capability in (_CAP_DAC_READ_SEARCH, _CAP_SYS_PTRACE, _CAP_SYS_ADMIN):
        _check(libc.prctl(_PR_CAPBSET_DROP, ctypes.c_ulong(capability), None, None, None), "prctl")
    for number in (_SIGPIPE, _SIGXFSZ):  # Python ignores these, and the command would inherit that.
        libc.signal(number, None)
    os.execv("/bin/sh", ["/bin/sh", "-c", command])


def _enter_user_namespace(libc: ctypes.CDLL) -> None:
    """Enter a user namespace with the same ids. A child maps them, since only a process outside may map several."""
    target = os.getpid()
    ready, tell_ready = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(tell_ready)
        if os.read(ready, 1):
            _map_ids(target)
        os._exit(0)
    _check(libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNS), "unshare")
    os.write(tell_ready, b"!")
    if os.waitpid(child, 0)[1] != 0:
        sys.exit(CANNOT_START)  # The child has said why.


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


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        print(f"it cannot be confined: {error}", file=sys.stderr, flush=True)
        os._exit(CANNOT_START)
