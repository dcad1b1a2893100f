"""Runs one piece of logic either blocking or under asyncio.

The logic is a generator that yields whatever it has to wait for, and is sent the result.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Generator
from functools import wraps
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")
Work = Generator[Awaitable[Any], Any, T]

if TYPE_CHECKING:
    from collections.abc import Coroutine
    from typing import ParamSpec

    P = ParamSpec("P")


def wait(value: T | Awaitable[T]) -> Work[T]:
    """`yield from wait(function())` suits a plain function and a coroutine function alike."""
    if isinstance(value, Awaitable):
        result: T = yield value
        return result
    return value


def _advance(step: Callable[[Any], Any], given: Any) -> tuple[bool, Any]:
    """Sends a result, or throws a failure, into the logic. True once that has ended."""
    try:
        return False, step(given)
    except StopIteration as stop:
        return True, stop.value


async def _awaited(awaitable: Awaitable[T]) -> T:
    return await awaitable


def _block_on(awaitable: Awaitable[T]) -> T:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook, or a framework's synchronous hook: this thread's loop is busy with us
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, _awaited(awaitable)).result()
    return asyncio.run(_awaited(awaitable))


def run(work: Work[T]) -> T:
    done, value = _advance(work.send, None)
    while not done:
        try:
            step, given = work.send, _block_on(value)
        except Exception as error:
            step, given = work.throw, error
        done, value = _advance(step, given)
    result: T = value
    return result


async def arun(work: Work[T]) -> T:
    import asyncio

    # In a thread, so that a long history does not stall the caller's other tasks.
    done, value = await asyncio.to_thread(_advance, work.send, None)
    while not done:
        try:
            step, given = work.send, await value
        except Exception as error:
            step, given = work.throw, error
        done, value = await asyncio.to_thread(_advance, step, given)
    result: T = value
    return result


def blocking(logic: Callable[P, Work[T]], name: str) -> Callable[P, T]:
    """The plain function called `name`, with the signature and documentation of `logic`."""
    named = _renamed(logic, name)

    @wraps(named)
    def call(*args: P.args, **options: P.kwargs) -> T:
        return run(named(*args, **options))

    return call


def awaitable(logic: Callable[P, Work[T]], name: str) -> Callable[P, Coroutine[Any, Any, T]]:
    """The async twin of `blocking`."""
    named = _renamed(logic, name)

    @wraps(named)
    async def call(*args: P.args, **options: P.kwargs) -> T:
        return await arun(named(*args, **options))

    return call


def _renamed(logic: Callable[P, Work[T]], name: str) -> Callable[P, Work[T]]:
    """A copy of `logic` that errors, `help` and `pickle` take for the public function."""
    copy = FunctionType(logic.__code__, logic.__globals__, name, logic.__defaults__)
    copy.__kwdefaults__, copy.__doc__ = logic.__kwdefaults__, logic.__doc__
    copy.__qualname__ = logic.__qualname__.removesuffix(logic.__name__) + name
    result = logic.__annotations__["return"].removeprefix("Work[")[:-1]
    copy.__annotations__ = {**logic.__annotations__, "return": result}
    return copy
