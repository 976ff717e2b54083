"""Runs an untrusted agent's image, in a new container for each trial.

The container has no network, except for a tunnel to the trial's tools and to the model that `-m` names.
"""

import asyncio
import inspect
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing

from docker.errors import APIError

from thinkingbox.agents.command_agent import record_exit, variables_for
from thinkingbox.agents.model_proxy import ModelProxy
from thinkingbox.agents.self_report import SelfReport
from thinkingbox.agents.session import Session, supervise
from thinkingbox.agents.tool_only_episode import mcp_server_for
from thinkingbox.base.errors import InputError
from thinkingbox.base.listening import LOOPBACK
from thinkingbox.base.records.plan import AgentSpec
from thinkingbox.episode.backends.isolated import tunnel
from thinkingbox.episode.backends.isolated.docker_containers import Container, ContainerRunner, ContainerSpec
from thinkingbox.episode.backends.isolated.docker_image import base_image
from thinkingbox.episode.backends.isolated.modes import connect_to_docker
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.mcp.http_gateway import open_gateway
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import check_access
from thinkingbox.models.providers.clients import SdkClients

_MAX_MEGABYTES = 2048
_MAX_PROCESSES = 512
_REQUESTS_PER_STEP = 5
_SECONDS_TO_START = 300


class ImageAgent:
    def __init__(self, spec: AgentSpec, containers: ContainerRunner, clients: SdkClients | None) -> None:
        self._spec = spec
        self._containers = containers
        self._clients = clients
        self._relay = ContainerSpec(
            base_image(containers.api), 128, 16, ["python3", "-I", "-c", inspect.getsource(tunnel)]
        )

    async def run(self, episode: Episode, meter: UsageMeter, reports: SelfReport) -> dict[str, str]:
        """Run the image for one trial, and return its output. Starting and stopping it are not on the agent's clock."""
        loop = asyncio.get_running_loop()
        session = Session(episode, await episode.tools(), reports)
        began = loop.time()
        max_requests = _REQUESTS_PER_STEP * episode.limits.max_steps
        proxy = ModelProxy(self._clients, max_requests) if self._clients else None
        async with AsyncExitStack() as stack:
            # Each trial has its own gateway, so that the tunnel leads to no other trial.
            gateway = await stack.enter_async_context(open_gateway())

            def in_container(url: str) -> str:
                return url.replace(f":{gateway.port}/", f":{tunnel.PORT}/", 1)

            mcp_url = await stack.enter_async_context(gateway.route(mcp_server_for(session)))
            variables = variables_for(session, in_container(mcp_url))
            if proxy:
                variables |= proxy.variables(in_container(stack.enter_context(gateway.mount(proxy))))
            relay = await stack.enter_async_context(self._containers.run(self._relay))
            forwarding = await stack.enter_async_context(_tunnel(relay, gateway.port))
            agent = await self._start(stack, relay, variables)
            episode.excuse(loop.time() - began)
            exiting = asyncio.create_task(agent.status())
            stack.callback(exiting.cancel)
            over = asyncio.create_task(asyncio.wait([exiting, forwarding], return_when=asyncio.FIRST_COMPLETED))
            stack.callback(over.cancel)
            await supervise(session, over)
            if forwarding.done():
                episode.stop("harness_error", f"The agent's relay {await relay.stop()}")
            ended = exiting.result() if exiting.done() else None
            output = agent.output
            began = loop.time()
        if proxy and proxy.rejected and self._spec.model:
            # The agent may have caused the refusal. Only a request of ours shows whether the key or the credit is bad.
            await check_access(self._spec.model, UsageMeter())
        episode.excuse(loop.time() - began)
        if ended:
            status, is_out_of_memory = ended
            if status and proxy and proxy.outage:
                episode.outage(f"The agent exited with status {status}. {proxy.outage}")
            elif status and is_out_of_memory:
                episode.stop("agent_crash", f"The agent used up its {_MAX_MEGABYTES:,} MB.")
            record_exit(episode, self._spec, status, output, meter)
        return output

    async def _start(self, stack: AsyncExitStack, relay: Container, variables: dict[str, str]) -> Container:
        assert self._spec.version
        recipe = ContainerSpec(
            self._spec.version, _MAX_MEGABYTES, _MAX_PROCESSES, None, variables, network_of=relay.id, talks=False
        )
        try:
            return await stack.enter_async_context(self._containers.run(recipe))
        except APIError as error:
            if error.status_code in (400, 404):
                raise InputError(f"The image {self._spec.name} could not be started: {error.explanation}") from error
            raise


@asynccontextmanager
async def _tunnel(relay: Container, port: int) -> AsyncIterator["asyncio.Task[None]"]:
    """Forward the relay's connections to a local port, and yield the task that does so."""
    reader, writer = await asyncio.open_connection(sock=relay.channel.dup())
    try:
        if not await asyncio.wait_for(reader.readline(), _SECONDS_TO_START):
            raise RuntimeError(f"The agent's relay {await relay.stop()}")
        forwarding = asyncio.create_task(
            tunnel.Tunnel(reader, writer).run(lambda: asyncio.open_connection(LOOPBACK, port))
        )
        try:
            yield forwarding
        finally:
            forwarding.cancel()
            await asyncio.gather(forwarding, return_exceptions=True)
    finally:
        writer.transport.abort()


@asynccontextmanager
async def open_image(spec: AgentSpec) -> AsyncIterator[ImageAgent]:
    with closing(ContainerRunner(connect_to_docker("--agent-image"))) as containers:
        clients = SdkClients(spec.model) if spec.model else None
        try:
            yield ImageAgent(spec, containers, clients)
        finally:
            if clients:
                await clients.close()
