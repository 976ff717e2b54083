"""A PostgreSQL server in a temporary folder, which listens on a socket there and on no port."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


def postgres_program(name):
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb and not os.environ.get("CI"):
        pytest.skip("It needs PostgreSQL.")
    return Path(initdb).resolve().with_name(name)


@contextmanager
def running_postgres():
    """Yield the folder of the server's socket. Its superuser is `test`."""
    owner = "nobody" if os.getuid() == 0 else None
    with TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [postgres_program(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--no-locale", "--encoding=UTF8")
        run("pg_ctl", "-o", f"-F -k {folder} -h ''", "-l", "log", "start")
        try:
            yield folder
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
