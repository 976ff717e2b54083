"""Runs confined containers, and connects each one's stdin and stdout to a socket."""

import asyncio
import socket
import struct
import threading
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from docker import APIClient
from docker.errors import DockerException
from docker.types import LogConfig

from thinkingbox.base.processes import MAX_OUTPUT_BYTES
from thinkingbox.episode.backends.isolated.docker_engine import owner_label, remove

T = TypeVar("T")

NOBODY = "65534:65534"
_STDOUT, _STDERR = 1, 2
_REQUESTS_AT_ONCE = 8


@dataclass(frozen=True)
class ContainerSpec:
    """The image and limits of a container."""

    image: str
    megabytes: int
    processes: int
    entrypoint: Sequence[str] | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    network_of: str | None = None
    """The container whose loopback interface this one shares. It never has any other network."""
    talks: bool = True
    """Whether stdin and stdout are connected to `channel`. If not, there is no stdin, and stdout's tail is kept."""


class Container:
    def __init__(self, api: APIClient, requests: ThreadPoolExecutor, recipe: ContainerSpec) -> None:
        self._api = api
        self._requests = requests
        self._recipe = recipe
        self._loop = asyncio.get_running_loop()
        self.id = ""
        self.wanted = True
        self.channel, self._bridge = socket.socketpair()
        self.silent: asyncio.Future[None] = self._loop.create_future()
        """Completes when stdout and stderr have ended."""
        self._kept = {_STDOUT: bytearray(), _STDERR: bytearray()}
        self._attached: Any = None
        self._threads: list[threading.Thread] = []
        self._changing = threading.Lock()

    @property
    def output(self) -> dict[str, str]:
        streams = zip(("stdout", "stderr"), self._kept.values(), strict=True)
        return {name: bytes(data).decode(errors="replace") for name, data in streams if data}

    async def status(self) -> tuple[int, bool]:
        """Wait for the container to exit. Return its exit status, and whether it ran out of memory."""
        await asyncio.shield(self.silent)
        while True:
            state = (await self.request(lambda: self._api.inspect_container(self.id)))["State"]
            if not state["Running"]:
                return state["ExitCode"], state["OOMKilled"]
            await asyncio.sleep(0.05)

    async def stop(self) -> str:
        with suppress(DockerException, OSError):  # It has ended already.
            await self.request(lambda: self._api.kill(self.id))
        try:
            status, out_of_memory = await self.status()
        except (DockerException, OSError) as error:
            return f"was lost: {error}"
        ending = f"used up its {self._recipe.megabytes} MB." if out_of_memory else f"exited with status {status}."
        return f"{ending}\n{self.output.get('stderr', '')[-4000:]}".strip()

    async def request(self, call: Callable[[], T]) -> T:
        """Run a blocking Docker request in a thread. It completes even if the caller is cancelled."""
        return await asyncio.shield(self._loop.run_in_executor(self._requests, call))

    def launch(self) -> None:
        with self._changing:
            if self.wanted:
                self.id = self._api.create_container(**self._configuration())["Id"]
                # Attach before starting, so that no output is missed.
                streams = {"stdin": int(self._recipe.talks), "stdout": 1, "stderr": 1, "stream": 1}
                self._attached = self._api.attach_socket(self.id, streams)
                self._socket.settimeout(None)
                self._threads = [
                    threading.Thread(target=pump, daemon=True) for pump in (self._read_output, self._write_input)
                ]
                for thread in self._threads:
                    thread.start()
                self._api.start(self.id)

    def remove(self) -> None:
        with self._changing:
            for end in filter(None, [self._bridge, self._socket]):
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)
            if self.id:
                remove(self._api, self.id)
            for thread in self._threads:
                thread.join()
            if self._attached:
                self._attached._response.close()
            self._bridge.close()
            self.channel.close()

    @property
    def _socket(self) -> Any:
        """The attached socket. Over a Unix socket or plain HTTP, the SDK wraps it in a read-only file."""
        return getattr(self._attached, "_sock", self._attached)

    def _configuration(self) -> dict[str, Any]:
        recipe = self._recipe
        confinement = self._api.create_host_config(
            network_mode=f"container:{recipe.network_of}" if recipe.network_of else "none",
            read_only=True,
            tmpfs={"/tmp": f"rw,exec,nosuid,mode=1777,size={recipe.megabytes // 2}m"},
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=f"{recipe.megabytes}m",
            memswap_limit=f"{recipe.megabytes}m",
            nano_cpus=10**9,
            pids_limit=recipe.processes,
            log_config=LogConfig(type="none"),
        )
        return {
            "image": recipe.image,
            "entrypoint": recipe.entrypoint,
            "environment": {"HOME": "/tmp", **recipe.environment},
            "user": NOBODY,
            "stdin_open": recipe.talks,
            "labels": owner_label(),
            "healthcheck": {"test": ["NONE"]},
            "host_config": confinement,
            "use_config_proxy": False,
        }

    def _read_output(self) -> None:
        with suppress(OSError, ValueError, struct.error), self._socket.makefile("rb") as frames:
            while header := frames.read(8):
                stream, size = struct.unpack(">BxxxL", header)
                if stream == _STDOUT and self._recipe.talks:
                    self._bridge.sendall(frames.read(size))
                else:
                    kept = self._kept[_STDOUT if stream == _STDOUT else _STDERR]
                    kept += frames.read(size)
                    del kept[:-MAX_OUTPUT_BYTES]
        with suppress(OSError):
            self._bridge.shutdown(socket.SHUT_WR)
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self.silent.set_result, None)

    def _write_input(self) -> None:
        with suppress(OSError):
            while data := self._bridge.recv(2**16):
                self._socket.sendall(data)


class ContainerRunner:
    """Starts containers, and removes each when its block ends."""

    def __init__(self, api: APIClient) -> None:
        self.api = api
        self._requests = ThreadPoolExecutor(_REQUESTS_AT_ONCE, "docker")

    @asynccontextmanager
    async def run(self, recipe: ContainerSpec) -> AsyncIterator[Container]:
        container = Container(self.api, self._requests, recipe)
        try:
            await container.request(container.launch)
            yield container
        finally:
            container.wanted = False  # Its launch may still be in the queue.
            await container.request(container.remove)

    def close(self) -> None:
        self._requests.shutdown()
        self.api.close()
