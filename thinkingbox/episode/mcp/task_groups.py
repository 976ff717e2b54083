"""Isolates the MCP SDK's task groups from the code that uses them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")


@asynccontextmanager
async def in_own_task(context: AbstractAsyncContextManager[T]) -> AsyncIterator[T]:
    """Enter and exit `context` in a task of its own, where it sees none of the block's exceptions.

    Otherwise the exceptions come out wrapped in exception groups, and a cancellation that arrives while one is
    propagating makes `AsyncExitStack` chain an exception to itself and loop forever.
    """
    entered: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    leave = asyncio.Event()

    async def hold() -> None:
        async with context as value:
            entered.set_result(value)
            await leave.wait()

    holder = asyncio.create_task(hold())
    try:
        either: list[asyncio.Future[Any]] = [entered, holder]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not entered.done():
            holder.result()
        yield entered.result()
    finally:
        leave.set()
        await asyncio.shield(holder)
