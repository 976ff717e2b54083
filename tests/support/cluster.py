"""A Dask cluster on loopback, started with Dask's own commands."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.support.command import eventually, free_port

ROOT = Path(__file__).parents[2]
_QUIET = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def make_key():
    """Create the cluster's key with the commands that the docs give."""
    (commands,) = re.findall(r"^mkdir -m 700 tls.*?^chmod.*?$", (ROOT / "docs/scaling.md").read_text(), re.M | re.S)
    subprocess.run(["sh", "-ec", commands], check=True, capture_output=True)
    return Path("tls/cluster.pem").resolve()


class Cluster(ExitStack):
    def __init__(self, folder, protocol="tcp", **environment):
        super().__init__()
        self.folder, self._environment, port = folder, environment, free_port()
        self.address = f"{protocol}://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "Scheduler at", ["scheduler", "--protocol", protocol, "--port", port])

    def worker(self, name, **environment):
        arguments = ["worker", self.address, "--name", name, "--nthreads", 1, "--no-nanny"]
        return self._start(name, "Registered to", arguments, **environment)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def _start(self, name, when_ready, arguments, **environment):
        with (self.folder / f"{name}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *_QUIET]
            variables = os.environ | self._environment | environment
            process = self.enter_context(subprocess.Popen(command, stderr=log, cwd=self.folder, env=variables))
        self.callback(process.kill)
        eventually(lambda: when_ready in self.log(name))
        return process
