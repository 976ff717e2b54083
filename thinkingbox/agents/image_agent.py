"""An untrusted agent: a container for each trial, with no network but a tunnel to that trial and to the owner's model."""

import asyncio
import inspect
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing

from docker.errors import APIError

from thinkingbox.agents.command_agent import take_leave, variables_for
from thinkingbox.agents.model_proxy import ModelProxy
from thinkingbox.agents.session import Session, supervise
from thinkingbox.agents.tool_only_episode import server_for
from thinkingbox.base.errors import InputError
from thinkingbox.base.listening import LOOPBACK
from thinkingbox.base.records.plan import AgentSpec
from thinkingbox.episode.backends.isolated import tunnel
from thinkingbox.episode.backends.isolated.docker_containers import Container, Containers, Recipe
from thinkingbox.episode.backends.isolated.docker_image import base_image
from thinkingbox.episode.backends.isolated.modes import engine_for
from thinkingbox.episode.episode import Episode
from thinkingbox.episode.mcp.http_gateway import open_gateway
from thinkingbox.models.interface import UsageMeter
from thinkingbox.models.model import greet
from thinkingbox.models.providers.clients import Clients

MEGABYTES, PROCESSES = 2048, 512
REQUESTS_A_STEP = 5
_SECONDS_TO_START = 300


class ImageAgent:
    def __init__(self, spec: AgentSpec, containers: Containers, clients: Clients | None) -> None:
        self._spec, self._containers, self._clients = spec, containers, clients
        self._relay = Recipe(base_image(containers.api), 128, 16, ["python3", "-I", "-c", inspect.getsource(tunnel)])

    async def run(self, episode: Episode, meter: UsageMeter) -> dict[str, str]:
        """Return its output."""
        loop = asyncio.get_running_loop()
        session, began = Session(episode, await episode.tools()), loop.time()
        most_requests = REQUESTS_A_STEP * episode.limits.max_steps
        proxy = ModelProxy(self._clients, most_requests) if self._clients else None
        async with AsyncExitStack() as stack:
            gateway = await stack.enter_async_context(open_gateway())  # Its own, so no other trial is behind it.

            def inside(url: str) -> str:
                return url.replace(f":{gateway.port}/", f":{tunnel.PORT}/", 1)

            variables = variables_for(
                session, inside(await stack.enter_async_context(gateway.route(server_for(session))))
            )
            if proxy:
                variables |= proxy.variables(inside(stack.enter_context(gateway.mount(proxy))))
            relay = await stack.enter_async_context(self._containers.run(self._relay))
            carrying = await stack.enter_async_context(_tunnel(relay, gateway.port))
            agent = await self._start(stack, relay, variables)
            episode.excuse(loop.time() - began)
            exit_ = asyncio.create_task(agent.status())
            stack.callback(exit_.cancel)
            over = asyncio.create_task(asyncio.wait([exit_, carrying], return_when=asyncio.FIRST_COMPLETED))
            stack.callback(over.cancel)
            await supervise(session, over)
            if carrying.done():
                episode.stop("harness_error", f"The agent's relay {await relay.stop()}")
            ended, output = exit_.result() if exit_.done() else None, agent.output
            began = loop.time()
        if proxy and proxy.rejected and self._spec.model:
            # The agent may have provoked that. Only a request of our own shows whether the key or the credit is at fault.
            await greet(self._spec.model, UsageMeter())
        episode.excuse(loop.time() - began)
        if ended:
            status, starved = ended
            if status and proxy and proxy.outage:
                episode.outage(f"The agent exited with status {status}. {proxy.outage}")
            elif status and starved:
                episode.stop("agent_crash", f"The agent used up its {MEGABYTES:,} MB.")
            take_leave(episode, self._spec, status, output, meter)
        return output

    async def _start(self, stack: AsyncExitStack, relay: Container, variables: dict[str, str]) -> Container:
        assert self._spec.version
        recipe = Recipe(self._spec.version, MEGABYTES, PROCESSES, None, variables, network_of=relay.id, talks=False)
        try:
            return await stack.enter_async_context(self._containers.run(recipe))
        except APIError as error:
            if error.status_code in (400, 404):
                raise InputError(f"The image {self._spec.name} could not be started: {error.explanation}") from error
            raise


@asynccontextmanager
async def _tunnel(relay: Container, port: int) -> AsyncIterator["asyncio.Task[None]"]:
    reader, writer = await asyncio.open_connection(sock=relay.channel.dup())
    try:
        if not await asyncio.wait_for(reader.readline(), _SECONDS_TO_START):
            raise RuntimeError(f"The agent's relay {await relay.stop()}")
        carrying = asyncio.create_task(
            tunnel.Tunnel(reader, writer).run(lambda: asyncio.open_connection(LOOPBACK, port))
        )
        try:
            yield carrying
        finally:
            carrying.cancel()
            await asyncio.gather(carrying, return_exceptions=True)
    finally:
        writer.transport.abort()


@asynccontextmanager
async def open_image(spec: AgentSpec) -> AsyncIterator[ImageAgent]:
    with closing(Containers(engine_for("--agent-image"))) as containers:
        clients = Clients(spec.model) if spec.model else None
        try:
            yield ImageAgent(spec, containers, clients)
        finally:
            if clients:
                await clients.close()
