"""The WebSockets of the site's own pages. Their handlers are found by path, as views are.

These carry a visitor's cookies, so one that another site's page opens is refused.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, TypeVar, TypeVarTuple

import msgspec
from asgiref.typing import ASGIReceiveCallable as Receive
from asgiref.typing import ASGISendCallable as Send
from django.conf import settings
from django.contrib import auth
from django.core.exceptions import DisallowedHost
from django.db import Error
from django.http import HttpRequest
from django.urls import Resolver404, ResolverMatch, URLPattern, path, resolve
from django.utils import translation
from django.utils.functional import SimpleLazyObject

from tile_arena.arena.core.errors import Forbidden, Refused, Unavailable
from tile_arena.arena.core.threads import in_thread
from tile_arena.arena.core.translation import translated
from tile_arena.arena.jobs.lobby import FINISHED, REFUSED, TRY_AGAIN
from tile_arena.engine.messages import msg

logger = logging.getLogger(__name__)

SEND_SECONDS = 20
SESSION_SECONDS = 10
_KEEP_ALIVE_SECONDS = 10
_URLS = "tile_arena.frontend.web.socket_urls"

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


class Closed(Exception):
    """The browser has gone, or has stopped reading."""


class PageSocket:
    """What a handler is given. Use `request.user` only inside `run`."""

    def __init__(self, request: HttpRequest, receive: Receive, send: Send) -> None:
        self.request, self._receive, self._send = request, receive, send
        self.language = translation.get_language_from_request(request)
        self._attach_user()

    def _attach_user(self) -> None:
        """The session is read when the user is first looked at."""
        request, store = self.request, import_module(settings.SESSION_ENGINE).SessionStore
        request.session = store(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
        request.user = SimpleLazyObject(partial(auth.get_user, request))  # type: ignore[assignment]

    async def run(self, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """In a thread that may use the database, and in the reader's language."""

        def in_language() -> _Result:
            with translation.override(self.language):
                return work(*arguments)

        return await in_thread(in_language)

    async def send(self, body: object) -> None:
        """As JSON. Raises `Closed`."""
        try:
            await send_frame(self._send, msgspec.json.encode(body))
        except (OSError, RuntimeError):  # uvicorn raises the second once it has closed
            raise Closed from None

    async def receive(self) -> bytes:
        """Raises `Closed`."""
        event = await self._receive()
        if event["type"] != "websocket.receive":
            raise Closed
        return event.get("bytes") or (event.get("text") or "").encode()

    async def push_only(self, pushing: Coroutine[Any, Any, object]) -> None:
        """Runs it until the browser goes, or sends anything."""
        await first_to_end(pushing, self.receive())

    async def watch_session(self) -> None:
        """Raises once the user has signed out. The page then connects with its present cookies."""
        while await self.run(lambda: self.request.user.is_authenticated):
            await asyncio.sleep(SESSION_SECONDS)
            self._attach_user()
        raise Unavailable(msg("You have been signed out."))

    async def serve(self, route: ResolverMatch) -> None:
        try:
            if not _is_own_page(self.request):
                raise Forbidden(msg("Only this site's own pages may open this socket."))
            await first_to_end(route.func(self, **route.kwargs), self._keep_alive())
            code = FINISHED
        except Closed:
            return
        except Error as error:
            logger.warning("A page's socket cannot use the database: %s", error)
            code = TRY_AGAIN
        except Refused as error:
            code = TRY_AGAIN if error.status >= 500 else REFUSED
            with translation.override(self.language):
                refusal = {"error": translated(error), "retry": code == TRY_AGAIN}
            with suppress(Closed):
                await self.send(refusal)
        with suppress(OSError, RuntimeError):
            await close_socket(self._send, code)

    async def _keep_alive(self) -> None:
        """A page cannot see pings. These keep their own time, and so tell nothing."""
        while True:
            await asyncio.sleep(_KEEP_ALIVE_SECONDS)
            await self.send({})


def socket_path(route: str, handler: Callable[..., Coroutine[Any, Any, None]]) -> URLPattern:
    """As Django's `path`. The handler takes a `PageSocket`, and the route's values by name."""
    return path(route, handler)  # type: ignore[arg-type]


def find_route(address: str) -> ResolverMatch | None:
    try:
        return resolve(address, _URLS)
    except Resolver404:
        return None


async def first_to_end(*work: Coroutine[Any, Any, object]) -> None:
    """Runs them until one ends, cancels the others, and raises what any of them raised."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        ends = await asyncio.gather(*tasks, return_exceptions=True)
    for end in ends:
        if isinstance(end, Exception):
            raise end


async def send_frame(send: Send, frame: bytes) -> None:
    async with asyncio.timeout(SEND_SECONDS):
        await send({"type": "websocket.send", "text": frame.decode(), "bytes": None})


async def close_socket(send: Send, code: int) -> None:
    async with asyncio.timeout(SEND_SECONDS):
        await send({"type": "websocket.close", "code": code, "reason": ""})


def _is_own_page(request: HttpRequest) -> bool:
    try:
        own = f"{'https' if request.is_secure() else 'http'}://{request.get_host()}"
    except DisallowedHost:
        return False
    return request.headers.get("Origin") in (own, *settings.CSRF_TRUSTED_ORIGINS)
