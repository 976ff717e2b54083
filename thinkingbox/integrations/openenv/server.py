"""The OpenEnv server: OpenEnv's own routes, with network settings that suit training."""

import asyncio
import gc
from collections.abc import Callable
from contextlib import closing
from functools import partial
from socket import socket

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from openenv.core.env_server.http_server import create_app
from openenv.core.env_server.mcp_types import CallToolAction
from openenv.core.env_server.types import ConcurrencyConfig
from starlette.types import ASGIApp

from thinkingbox.base.errors import InputError
from thinkingbox.base.listening import is_local, refuse_cross_site_requests, url_of
from thinkingbox.integrations.openenv.environment import NAME, SharedEnvironment
from thinkingbox.integrations.openenv.messages import ThinkingboxObservation, ThinkingboxState
from thinkingbox.integrations.rl.episode_factory import EpisodeFactory


def app_for(factory: EpisodeFactory, concurrency: int, idle_timeout: float | None) -> FastAPI:
    app = create_app(
        partial(SharedEnvironment, factory),
        CallToolAction,
        ThinkingboxObservation,
        env_name=NAME,
        concurrency_config=ConcurrencyConfig(max_concurrent_envs=concurrency, session_timeout=idle_timeout),
        state_cls=ThinkingboxState,
    )

    @app.exception_handler(InputError)
    def bad_request(request: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    return app


def serve(
    factory: EpisodeFactory,
    listener: socket,
    host: str,
    concurrency: int,
    idle: float | None,
    announce: Callable[[str], object],
) -> None:
    with closing(factory):
        asyncio.run(factory.check())
        app = app_for(factory, concurrency, idle)
        announce(url_of(host, listener.getsockname()[1]))
        # Behind a proxy, as in a Space, the server cannot know its own name.
        run_app(refuse_cross_site_requests(app, host) if is_local(host) else app, listener)


def run_app(app: ASGIApp, listener: socket) -> None:
    gc.freeze()  # OpenEnv imports a million objects, which every full collection would otherwise walk.
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=2,
        # A trainer may be too busy to answer a ping for minutes. TCP keepalive detects dead clients instead.
        ws_ping_interval=None,
        ws_per_message_deflate=False,
    )
    uvicorn.Server(config).run([listener])
