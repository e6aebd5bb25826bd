"""Plays the uploaded bots of one live table: it reads the table's moves, and appends theirs.

Nothing that a bot says is kept but its moves, and it is told nothing of the people.
"""

import random
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from tile_arena.arena.bots.models import Version
from tile_arena.arena.core import news
from tile_arena.arena.core.contract import Entrant, Limits, Stopped
from tile_arena.arena.jobs.database import release_connection
from tile_arena.arena.tables import pacing, services
from tile_arena.arena.tables.live_match import LiveMatch
from tile_arena.arena.tables.models import LiveTable
from tile_arena.bots.house import REFERENCE
from tile_arena.engine.game import Move
from tile_arena.workers.referee.seats import BotSeat, ReadyBot
from tile_arena.workers.referee.table import load_bot

_WATCH_SECONDS = 0.1
"""How often the bots' processes are looked at between their moves."""
_LOOK_SECONDS = 4
"""How often the table is read if there is no news."""
_IDLE_SECONDS = 300
_EXTRA_PAUSE_CHANCE = 0.25
"""How often a bot's thinking time is doubled, so that a long wait need not mean a call to weigh."""


def _versions_at(table: LiveTable) -> dict[int, Version] | None:
    """By id. If any was retired or deleted, a house bot takes over from it, and this gives None."""
    wanted = {each.version for each in table.players if each.version and each.needs_worker}
    found = Version.objects.select_related("bot").filter(pk__in=wanted, bot__retired=False)
    versions = {version.pk: version for version in found if not version.is_deleted}
    if withdrawn := wanted - versions.keys():
        services.replace_with_house_bots(table.pk, withdrawn)
    return None if withdrawn else versions


class UploadedBots:
    """`play` runs in a thread of its own. The rest is for the thread that started it."""

    def __init__(self, table_id: int) -> None:
        self.table_id = table_id
        self.stop = threading.Event()
        self.asked_to_rest = False
        """Set it, and `play` returns when a person is next to move."""
        self.starting: int | None = None
        """The version that is being made ready. If `play` fails then, the others can play on."""
        self.began = self.moved = time.monotonic()
        self._news = threading.Event()
        self._seats: dict[int, BotSeat] = {}

    def play(
        self,
        playable: Callable[[Version], AbstractContextManager[Path]],
        reserve: Callable[[], AbstractContextManager[None]],
    ) -> None:
        """Until the table has no more use for its bots. Raises `Stopped` and `Failure`.

        `playable` gives a version's built folder, and the bots run inside `reserve()`.
        """
        table = LiveTable.objects.filter(pk=self.table_id, over=False).first()
        if table is None or (versions := _versions_at(table)) is None:
            return
        live = services.load(table)
        with ExitStack() as held:
            held.enter_context(news.subscribe(table.topic, self._news.set))
            release_connection()
            folders = {}
            for self.starting, version in versions.items():
                folders[version.pk] = held.enter_context(playable(version))
            self.starting = None
            held.enter_context(reserve())
            for number, player in enumerate(live.players):
                if player.version and player.needs_worker:
                    self.starting = player.version
                    name, folder = versions[player.version].bot.name, folders[player.version]
                    self._seat(live, number, Entrant(name, folder=folder), held)
            self.starting = None
            self._follow(live)

    def _seat(self, live: LiveMatch, number: int, entrant: Entrant, held: ExitStack) -> None:
        bot = load_bot(entrant, live.game, Limits(), None, forks=False)
        assert isinstance(bot, ReadyBot)
        seat = BotSeat(number, bot, live.game, Limits(), self._tick)
        held.callback(seat.close)
        seat.begin(live.match, live.seed)
        self._seats[number] = seat

    def _tick(self) -> None:
        if self.stop.is_set():
            raise Stopped
        for seat in self._seats.values():
            seat.watch()

    def _follow(self, live: LiveMatch) -> None:
        deals, lineup = 0, live.table.lineup
        services.refresh(live)
        while not live.match.over and live.table.lineup == lineup:
            if live.match.deals != deals:
                deals = live.match.deals
                if _versions_at(live.table) is None:
                    return
                for seat in self._seats.values():
                    seat.new_hand()
            length = live.length
            if live.awaited:
                self._answer(live, live.awaited[0])
            elif not self._wait_for_news():
                return
            else:
                services.refresh(live)
            if live.length > length:
                self.moved = time.monotonic()

    def _answer(self, live: LiveMatch, number: int) -> None:
        seat, began = self._seats[number], time.monotonic()
        faults, decision = seat.stats.fault_count, live.decisions[number]
        release_connection()
        move: Move | None = None if seat.absent else seat.decide()
        if move is None or seat.absent:
            move, fault = live.house_move(number, REFERENCE), True
        else:
            fault = seat.stats.fault_count > faults
            if random.random() < _EXTRA_PAUSE_CHANCE:
                self._pause(min(time.monotonic() - began, Limits().move_seconds))
        # A signal that stops the worker may have reached the bot, which is not its fault.
        self._tick()

        def play(draft: LiveMatch) -> None:
            if number in draft.awaited and draft.decisions[number] == decision:
                pacing.play(draft, number, move, fault)

        services.change(live, play)

    def _pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.stop.wait(min(left, _WATCH_SECONDS))
            self._tick()

    def _wait_for_news(self) -> bool:
        """False if the bots should rest."""
        release_connection()
        end = time.monotonic() + _LOOK_SECONDS
        while not self.asked_to_rest and time.monotonic() < self.moved + _IDLE_SECONDS:
            if self._news.wait(_WATCH_SECONDS) or time.monotonic() > end:
                self._news.clear()
                return True
            self._tick()
        return False
