"""The lobby: the one worker that holds remote bots' connections, and seats them at tables.

Every host's workers include one, and all but one stand by. Each table is a thread, which takes no
core while it waits for a bot.
"""

import logging
import resource
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from random import SystemRandom
from typing import Self

from django.conf import settings
from django.db import Error, connection
from django.db.models import Q
from django.db.models.functions import Now

from tile_arena.arena.bots.models import Bot, Version
from tile_arena.arena.core import disk
from tile_arena.arena.core.contract import Failure, Limits, Stopped
from tile_arena.arena.jobs import lifecycle, lobby, needs
from tile_arena.arena.jobs.database import with_statement_timeout
from tile_arena.arena.jobs.models import Lobby
from tile_arena.arena.matches.models import SEASON, MatchSet
from tile_arena.arena.matches.services import redraw_seeds
from tile_arena.arena.ratings import ladders, policy
from tile_arena.engine.games import FOLDERS, get_game
from tile_arena.workers.remote import matchmaking
from tile_arena.workers.remote.links import Link, Links
from tile_arena.workers.runner import cache
from tile_arena.workers.runner.claim_loop import ClaimLoop
from tile_arena.workers.runner.memory import Reservation
from tile_arena.workers.runner.remote_matches import RemoteMatches

logger = logging.getLogger(__name__)

GATHER_SECONDS = 2.0
"""Tables are drawn once a bot has waited so long, so that nobody can choose whom to meet."""
_SEASON_POLL_SECONDS, _EMPTY_POLL_SECONDS = 1.0, 5.0
"""How often to look for seasons' sets: while some bot is connected, and while none is."""


class LobbyWorker(ClaimLoop):
    def __init__(self, name: str) -> None:
        super().__init__(name, [MatchSet])
        self._links: Links | None = None
        self._tables: dict[threading.Thread, threading.Event] = {}
        """Each with the event that stops it."""
        self._seasons: dict[threading.Thread, set[int]] = {}
        """The remote bots of each season's set in hand. They play nothing else meanwhile."""
        self._ready_at: dict[int, float] = {}
        """When each season's set in the queue was first seen there."""
        self._seasons_polled_at = 0.0
        self._uploaded: dict[threading.Thread, int] = {}
        """How many uploaded bots each ladder table runs."""
        self._is_lobby = False
        self._rng = SystemRandom()

    def __enter__(self) -> Self:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):
            wanted = max(soft, 1024 + 2 * settings.ARENA_MAX_REMOTE_BOTS)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._void_all()
        for thread in self._tables:
            thread.join()
        with suppress(Error):
            lobby.release(self.name)

    def _void_all(self) -> None:
        for stop in self._tables.copy().values():
            stop.set()
        if self._links:
            self._links.cut_all()

    def _announce(self) -> None:
        if not self._links and (other := lobby.find()) and other.name != self.name:
            if not self._has_died(other):
                return
            lobby.release(other.name)
        links = self._links = self._links or _listen()
        host, port = links.socket.getsockname()[:2]
        was_lobby, abilities = self._is_lobby, sorted({*self._abilities, needs.REMOTE})
        where = {"host": settings.ARENA_LOBBY_HOST or host, "port": port, "key": links.key}
        self._is_lobby = lobby.hold(self.name, abilities=abilities, **where)
        if was_lobby and not self._is_lobby:
            self._void_all()
        if connected := links.connected():
            bots = Bot.objects.filter(pk__in=[link.bot for link in connected])
            bots.update(seen_at=Now())
            welcome = bots.filter(retired=False, owner__is_active=True)
            tokens = set(welcome.values_list("token_hash", flat=True))
            for link in connected:
                if link.hello.token_hash not in tokens:
                    link.close(lobby.REFUSED, "The bot was retired, or its token was replaced.")

    def _has_died(self, other: Lobby) -> bool:
        """Known only of one on this host. For any other, its lease must run out."""
        if other.name.partition("/")[0] != self.name.partition("/")[0]:
            return False
        try:
            socket.create_connection((other.host, other.port), 1).close()
        except OSError as error:
            return isinstance(error, ConnectionRefusedError)
        return False

    def work_once(self) -> bool:
        self._tables = {t: stop for t, stop in self._tables.items() if t.is_alive()}
        self._seasons = {t: bots for t, bots in self._seasons.items() if t.is_alive()}
        self._uploaded = {t: count for t, count in self._uploaded.items() if t.is_alive()}
        if not (self._is_lobby and (links := self._links)):
            return False
        matches = RemoteMatches(links, self._persist)
        waiting = links.waiting()
        for link in waiting:
            if not link.hello.ranked:
                bot = Bot.objects.get(pk=link.bot)
                self._start(partial(matches.validate, bot, link), [link.bot])
        ranked = [link for link in waiting if link.hello.ranked]
        now = time.monotonic()
        pause = _SEASON_POLL_SECONDS if links.connected() else _EMPTY_POLL_SECONDS
        if now > self._seasons_polled_at + pause:
            self._seasons_polled_at = now
            self._claim_season_sets(matches)
            busy = set().union(*self._seasons.values())
            free = [link for link in ranked if link.bot not in busy and link.open]
            if any(now > link.opened + GATHER_SECONDS for link in free):
                self._draw_tables(matches, {link.bot: link for link in free})
        return False

    def _claim_season_sets(self, matches: RemoteMatches) -> None:
        queued = lifecycle.claimable(MatchSet).filter(purpose=SEASON, needs__contains=needs.REMOTE)
        rows = queued.filter(entries__version__bot__remote=True).order_by("id")
        bots_of: dict[int, set[int]] = {}
        for pk, bot in rows.values_list("pk", "entries__version__bot"):
            bots_of.setdefault(pk, set()).add(bot)
        self._ready_at = {pk: self._ready_at.get(pk, time.monotonic()) for pk in bots_of}
        abilities = {*self._abilities, needs.REMOTE}
        for pk, bots in bots_of.items():
            if any(bots & others for others in self._seasons.values()):
                continue
            if disk.free_space() is disk.FreeSpace.FULL:
                break
            if job := lifecycle.claim(MatchSet, self.name, abilities, Q(pk=pk)):
                play = partial(self._play_season_set, matches, job, self._ready_at[pk])
                self._seasons[self._start(play)] = bots

    def _play_season_set(
        self, matches: RemoteMatches, job: MatchSet, ready_at: float, stop: threading.Event
    ) -> None:
        def play() -> Callable[[], bool]:
            if job.token > 1:
                redraw_seeds(job)
            return matches.play_season_set(job, ready_at, stop)

        self._run_job(job, stop, play)

    def _draw_tables(self, matches: RemoteMatches, free: dict[int, Link]) -> None:
        if disk.free_space() < disk.FreeSpace.ENOUGH:
            return
        for game in FOLDERS:
            ladder, field = ladders.current_ladder(game), ladders.active_versions(game)
            waiting = [one for one in field.filter(bot__in=list(free)) if free.pop(one.bot_id)]
            tables = matchmaking.group([] if ladder.paused else waiting, self._rng)
            others = list(field.filter(bot__remote=False)) if tables else []
            for table in tables:
                lineup, memory = self._fill(table, others, Limits(**ladder.limits))
                play = partial(matches.play_ranked, ladder, lineup, memory)
                thread = self._start(play, [version.bot_id for version in table])
                self._uploaded[thread] = _count_uploaded(lineup)
        for link in free.values():
            link.close(lobby.REFUSED, "The bot is off the ladder. Its page says why.")

    def _fill(
        self, table: Sequence[Version], others: Sequence[Version], limits: Limits
    ) -> tuple[list[Version], Reservation]:
        """With uploaded bots if there is room for them, and else with house bots alone."""
        lineup = matchmaking.fill(table, others, self._starts_at_once, self._rng)
        count = _count_uploaded(lineup)
        memory = Reservation(count * limits.memory_mb, urgent=False)
        room = settings.ARENA_TABLE_SEATS - sum(self._uploaded.values())
        if count and (count > room or not memory.try_acquire()):
            memory.release()
            return matchmaking.fill(table, others, lambda _: False, self._rng), Reservation(0)
        return lineup, memory

    def _starts_at_once(self, version: Version) -> bool:
        wanted = needs.job_needs(get_game(version.bot.game), [version.runtime])
        quick = (version.seconds_per_match or 0) * policy.ROTATIONS <= policy.SLOW_SECONDS
        playable = not needs.missing(wanted, self._abilities)
        return quick and playable and cache.CacheEntry.of(version).ready.exists()

    def _start(
        self, play: Callable[[threading.Event], None], bots: Sequence[int] = ()
    ) -> threading.Thread:
        """The `bots` count as seated until the thread ends."""
        assert self._links
        seated = self._links.seated

        def run() -> None:
            try:
                with with_statement_timeout(settings.ARENA_LEASE_SECONDS), suppress(Stopped):
                    play(stop)
            except Exception as error:
                trace = not isinstance(error, Failure | Error | OSError)
                logger.error("A match of remote bots is void: %s", error, exc_info=trace)
            finally:
                seated.difference_update(bots)
                connection.close()

        thread, stop = threading.Thread(target=run), threading.Event()
        self._tables[thread] = stop
        seated.update(bots)
        thread.start()
        return thread


def _count_uploaded(lineup: Sequence[Version]) -> int:
    return sum(not (version.bot.house or version.bot.remote) for version in lineup)


def _listen() -> Links:
    host = "0.0.0.0" if settings.ARENA_LOBBY_HOST else _own_address()
    links = Links(host, settings.ARENA_LOBBY_PORT, settings.ARENA_MAX_REMOTE_BOTS)
    threading.Thread(target=links.serve_forever, daemon=True).start()
    return links


def _own_address() -> str:
    """The one from which this host reaches the database, and so is likely to reach the web."""
    if connection.vendor == "postgresql":
        connection.ensure_connection()
        with socket.socket(fileno=socket.dup(connection.connection.fileno())) as end:
            if end.family != socket.AF_UNIX:
                return str(end.getsockname()[0])
    return "127.0.0.1"
