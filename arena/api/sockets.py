"""Accepts every WebSocket. For a remote bot's, it checks the token and relays to the lobby.

A bot's cookies are never read, so another site's page can open nothing here in a visitor's name.
"""

import asyncio
import io
import logging
from collections import Counter
from contextlib import closing, suppress
from time import monotonic

import msgspec
from asgiref.typing import ASGIReceiveCallable as Receive
from asgiref.typing import ASGISendCallable as Send
from asgiref.typing import WebSocketScope
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.db import Error

from tile_arena.arena.accounts.client_identity import client_address
from tile_arena.arena.api.page_sockets import (
    PageSocket,
    close_socket,
    find_route,
    first_to_end,
    send_frame,
)
from tile_arena.arena.bots.models import PASSED, Bot
from tile_arena.arena.bots.remote import bot_with_token
from tile_arena.arena.core.threads import in_thread
from tile_arena.arena.jobs import lobby
from tile_arena.arena.jobs.models import Lobby
from tile_arena.engine.games import get_game

logger = logging.getLogger(__name__)

FRAME_LIMIT = 64 << 10
SPARE_FRAMES = 100
FRAMES_A_SECOND = 10
"""Beyond two for each request, a bot may send so many frames at once, and so many each second."""

_PATHS = {"/ws/validate": False, "/ws/ranked": True}
_LINE_LIMIT = 1 << 20
_RETRY_SECONDS = 1.0
_LOBBY_AWAY = "The arena has no worker for remote bots just now."


class _Refusal(Exception):
    def __init__(self, text: str, code: int = lobby.REFUSED) -> None:
        self.text, self.code = text, code


class _BotLeft(_Refusal):
    """The connection ends by the bot's own doing."""


class AwakeClock:
    """Seconds for which this process has kept running, so that no bot pays for a stall of ours.

    It must be read several times a second.
    """

    _LONGEST_STEP = 0.3

    def __init__(self) -> None:
        self._seconds, self._read_at = 0.0, monotonic()

    def __call__(self) -> float:
        before, self._read_at = self._read_at, monotonic()
        self._seconds += min(self._read_at - before, self._LONGEST_STEP)
        return self._seconds


class Sockets:
    """The ASGI application for WebSockets."""

    def __init__(self) -> None:
        self.clock = AwakeClock()
        self.stopping = False
        """Set before the server closes its sockets. A close code could be the bot's own word."""
        self._by_address: Counter[str | None] = Counter()
        self._bot_came = asyncio.Event()

    async def show_presence(self) -> None:
        """Whenever it could let a bot in. While none does, the lobby counts no bot as absent."""
        while True:
            with suppress(OSError, Error):
                found = await in_thread(lobby.find)
                reader, writer = await _open_link(found, lobby.Hello(found.key if found else ""))
                with closing(writer):
                    while await _next_line(reader) and await _finds_lobby():
                        writer.write(b"0 0 \n")
            self._bot_came.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._bot_came.wait(), 5)

    async def __call__(self, scope: WebSocketScope, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "websocket.accept", "subprotocol": None, "headers": []})
        head = [pair for pair in scope["headers"] if pair[0] != b"content-type"]
        request = ASGIRequest({**scope, "method": "GET", "headers": head}, io.BytesIO())
        address = client_address(request)
        self._by_address[address] += 1
        try:
            if self._by_address[address] > (most := settings.ARENA_MAX_SOCKETS_AN_ADDRESS):
                raise _Refusal(f"One address may have {most} connections.", lobby.TRY_AGAIN)
            if route := find_route(request.path):
                return await PageSocket(request, receive, send).serve(route)
            link = await _join_lobby(request)
            self._bot_came.set()
            await _Relay(self, receive, send).run(*link)
        except _Refusal as refusal:
            with suppress(OSError, TimeoutError, RuntimeError):  # the bot has gone or stalled
                await send_frame(send, lobby.error_frame(refusal.text, refusal.code))
                await close_socket(send, refusal.code)
        finally:
            self._by_address -= Counter([address])


async def _finds_lobby() -> bool:
    return bool(await asyncio.wait_for(in_thread(lobby.find), 10))


async def _join_lobby(request: ASGIRequest) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    try:
        return await _open_link(*await in_thread(_greet, request))
    except (OSError, Error) as error:
        logger.warning("A remote bot could not be passed to the lobby: %s", error)
        await asyncio.sleep(_RETRY_SECONDS)  # since many clients try again at once
        raise _Refusal(_LOBBY_AWAY, lobby.TRY_AGAIN) from None


def _greet(request: ASGIRequest) -> tuple[Lobby | None, lobby.Hello]:
    ranked = _PATHS.get(request.path.rstrip("/"))
    if ranked is None:
        raise _Refusal(f"There is no such socket. Connect to {' or '.join(_PATHS)}.")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not (bot := bot_with_token(token.strip())):
        raise _Refusal(
            "Token verification failed: send the header `Authorization: Bearer TOKEN`, with the "
            "token that this arena last gave the bot, and not with your account's."
        )
    if problem := _why_refused(bot, ranked):
        raise _Refusal(problem)
    game = get_game(bot.game)
    known = [*game.remote_protocols, *game.protocols]
    protocol = request.GET.get("protocol") or bot.protocol or known[0]
    if protocol not in known:
        raise _Refusal(f"The protocol must be one of {', '.join(known)}.")
    found = lobby.find()
    return found, lobby.Hello(found.key if found else "", bot.pk, bot.token_hash, protocol, ranked)


def _why_refused(bot: Bot, ranked: bool) -> str:
    if bot.retired:
        return f"{bot.name} is retired. Start a new version on its page to bring it back."
    if not ranked or bot.active_version:
        return ""
    if bot.versions.filter(status__in=PASSED).exists():
        return f"{bot.name} is off the ladder. Its page says why; start a new version there."
    return f"{bot.name} is not active yet. It must first play a match on /ws/validate."


async def _open_link(
    found: Lobby | None, hello: lobby.Hello
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    if found is None:
        raise ConnectionError("no worker is running")
    opening = asyncio.open_connection(found.host, found.port, limit=_LINE_LIMIT)
    reader, writer = await asyncio.wait_for(opening, 5)
    writer.write(msgspec.json.encode(hello) + b"\n")
    return reader, writer


class _Relay:
    """One bot's frames, both ways. It keeps the bot's clock, being the nearest to it."""

    def __init__(self, sockets: Sockets, receive: Receive, send: Send) -> None:
        self._sockets, self._receive, self._send = sockets, receive, send
        self._clock = sockets.clock
        self._request, self._asked_at = 0, self._clock()
        self._spare, self._counted_at = float(SPARE_FRAMES), self._clock()

    async def run(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            try:
                await first_to_end(self._to_lobby(writer), self._to_bot(reader, writer))
            except _BotLeft:
                if not self._sockets.stopping:
                    writer.write(lobby.LEFT)
                    # Closing with lines unread would reset the link, and could lose that one.
                    while await _next_line(reader) is not None:
                        pass
                raise

    async def _to_bot(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while (line := await _next_line(reader)) is not None:
            try:
                if line.startswith(lobby.CLOSE):
                    return await close_socket(self._send, int(line[1:]))
                if line.startswith(lobby.START_CLOCK):
                    self._request, self._asked_at = int(line[1:]), self._clock()
                    self._spare = min(self._spare + 2, SPARE_FRAMES)
                elif line == lobby.READ_CLOCK:
                    writer.write(self._stamped(b""))
                else:
                    await send_frame(self._send, line)
            except (OSError, RuntimeError):  # uvicorn raises the second once it has closed
                raise _BotLeft("The bot has stopped reading.") from None
        raise _Refusal("The arena is restarting. A match in progress is void.", lobby.TRY_AGAIN)

    async def _to_lobby(self, writer: asyncio.StreamWriter) -> None:
        while (event := await self._receive())["type"] == "websocket.receive":
            before, self._counted_at = self._counted_at, self._clock()
            earned = (self._counted_at - before) * FRAMES_A_SECOND
            self._spare = min(self._spare + earned, SPARE_FRAMES) - 1
            if self._spare < 0:
                raise _BotLeft("Too many frames. Answer only request_action, and only once.")
            frame = event.get("bytes") or (event.get("text") or "").encode()
            writer.write(self._stamped(frame.replace(b"\n", b" ")))
        raise _BotLeft("The connection is closed.")

    def _stamped(self, frame: bytes) -> bytes:
        return b"%d %d %b\n" % (self._request, (self._clock() - self._asked_at) * 1000, frame)


async def _next_line(reader: asyncio.StreamReader) -> bytes | None:
    """None once the link has ended or fallen silent."""
    with suppress(OSError, asyncio.IncompleteReadError):
        async with asyncio.timeout(lobby.SILENCE_SECONDS):
            return (await reader.readuntil())[:-1]
    return None
