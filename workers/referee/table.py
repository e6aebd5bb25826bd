# Compiled with mypyc.
"""The match loop: plays matches between four seats, and returns each one's result and log."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Final

from tile_arena.arena.core.contract import (
    Entrant,
    Failure,
    Limits,
    MatchResult,
    SeatResult,
    Stopped,
)
from tile_arena.bots.house import HouseBot, house_bots
from tile_arena.bots.luck import Luck, match_luck
from tile_arena.bots.packaging.errors import BadBot
from tile_arena.bots.packaging.manifest import read_manifest
from tile_arena.engine import records
from tile_arena.engine.game import Game, Json, Match
from tile_arena.workers.referee.own_bot import OwnBot
from tile_arena.workers.referee.seats import BotSeat, HouseSeat, ReadyBot, Seat, SeatStats
from tile_arena.workers.sandbox.cores import Core
from tile_arena.workers.sandbox.host import require_sandbox
from tile_arena.workers.sandbox.job import TICK
from tile_arena.workers.sandbox.process import Program, Sandbox
from tile_arena.workers.sandbox.process_group import shared_group
from tile_arena.workers.sandbox.runtimes import get_runtime

logger = logging.getLogger(__name__)

LOG_FORMAT = 1
_now: Final = time.monotonic

SeatMaker = Callable[[int, Callable[[], None]], Seat]
"""Seats a bot of another kind, given its seat and what it must call each tick while it waits."""


@contextlib.contextmanager
def as_failure() -> Iterator[None]:
    """Whatever goes wrong past the bots' own faults is ours, and is never scored."""
    try:
        yield
    except (Failure, Stopped):
        raise
    except Exception as error:
        raise Failure(f"the referee failed: {type(error).__name__}: {error}") from error


def load_bot(
    entrant: Entrant, game: Game, limits: Limits, sandbox: Sandbox | None, *, forks: bool = True
) -> HouseBot | ReadyBot:
    """Turn `forks` off for one slow match: a forked bot uses a little CPU time as it waits."""
    if entrant.own:
        return OwnBot(entrant.own)
    if entrant.folder is None:
        return house_bots(game)[entrant.house or ""]
    try:
        manifest = read_manifest(entrant.folder, game.name)
    except BadBot as error:
        raise Failure(f"the folder of {entrant.name} is not as it was checked: {error}") from None
    runtime, folder = get_runtime(manifest.runtime), entrant.folder.absolute()
    program = Program(
        manifest.command, folder, runtime, limits.memory_mb, may_fork=forks and manifest.may_fork
    )
    return ReadyBot(manifest, program, sandbox or require_sandbox())


def final_places(places: Sequence[int], forfeited: Collection[int]) -> list[int]:
    """The game's places with forfeited seats moved to the end, each part keeping its order."""
    keys = [(seat in forfeited, place) for seat, place in enumerate(places)]
    return [1 + sum(other < key for other in keys) for key in keys]


def _luck_of(game: Game, log: list[Json]) -> Luck | None:
    """A match that has been played counts, by its real places if need be."""
    try:
        return match_luck(game, log)
    except Exception:
        logger.exception("The luck of a match could not be worked out, so its real places count")
        return None


class RefereeTable:
    """Four entrants in fixed seats; closing ends their processes.

    `order[seat]` indexes `bots`, and the `entrants` that they were made from.
    """

    def __init__(
        self,
        game: Game,
        bots: Sequence[HouseBot | ReadyBot | SeatMaker],
        order: Sequence[int],
        limits: Limits,
        stop: threading.Event | None,
        entrants: Sequence[Entrant],
    ) -> None:
        self._versions = [entrants[entrant].version for entrant in order]
        self._game = game
        self._order = order
        self._stop = stop
        self._next_tick = self._read_at = 0.0
        self._seats = [self._seat(n, bots[entrant], limits) for n, entrant in enumerate(order)]
        # A user's own program may want every core, and a table that waits on a network none.
        confined = [bot.sandbox.confined for bot in bots if isinstance(bot, ReadyBot)]
        pinned = confined and all(confined) and not any(callable(bot) for bot in bots)
        self._core = Core() if pinned else None
        self._held = contextlib.ExitStack()
        if self._core:
            self._held.callback(self._core.release)
            self._held.enter_context(shared_group())  # or each match would start its own

    def _seat(self, seat: int, bot: HouseBot | ReadyBot | SeatMaker, limits: Limits) -> Seat:
        if isinstance(bot, ReadyBot):
            return BotSeat(seat, bot, self._game, limits, self._tick)
        return HouseSeat(seat, bot) if isinstance(bot, HouseBot) else bot(seat, self._tick)

    def _tick(self) -> None:
        self._next_tick = _now() + TICK
        if self._stop and self._stop.is_set():
            raise Stopped
        for seat in self._seats:
            seat.watch()

    def play(
        self, match: Match, seed: int, of_set: Json | None = None, *, with_luck: bool = True
    ) -> MatchResult:
        with self._core.occupied() if self._core else contextlib.nullcontext():
            return self._result(match, self._play_out(match, seed), of_set, with_luck)

    def _play_out(self, match: Match, seed: int) -> list[SeatStats]:
        seats = self._seats
        self._tick()
        self._read_at = _now()
        held = [0.0 for _ in seats]
        for number, seat in enumerate(seats):
            seat.begin(match, seed)
            held[number] += self._lap()
        deals, play = 0, match.play
        while to_move := tuple(match.to_move):
            if match.deals != deals:
                deals = match.deals
                for number, seat in enumerate(seats):
                    seat.new_hand()
                    held[number] += self._lap()
            # Nothing is played until all have answered, so no seat learns another's answer.
            moves = {}
            for number in to_move:
                moves[number] = seats[number].decide()
                held[number] += self._lap()
            play(moves)
            if self._read_at >= self._next_tick:
                self._tick()
        all_stats = []
        for number, seat in enumerate(seats):
            all_stats.append(stats := seat.finish())
            stats.held_seconds = held[number] + self._lap()
        return all_stats

    def _lap(self) -> float:
        """Wall seconds since the last call, so the referee's work goes to the seat that is next."""
        before, self._read_at = self._read_at, _now()
        return self._read_at - before

    def _result(
        self, match: Match, all_stats: list[SeatStats], of_set: Json | None, with_luck: bool
    ) -> MatchResult:
        forfeited = [seat for seat, stats in enumerate(all_stats) if stats.forfeited]
        places = final_places(match.places, forfeited)
        points = match.points(places)
        log = match.log()
        luck = _luck_of(self._game, log) if with_luck else None
        lucks = luck.rounded if luck else [0.0 for _ in places]
        about: Json = {"format": LOG_FORMAT, "game": self._game.name, "version": self._game.version}
        if any(self._versions):
            about["bot_versions"] = self._versions
        if "excerpt" not in log[0]:  # the notes vouch for a whole match
            log[0]["arena"] = {**about, "set": of_set} if of_set else about
            log[-1]["arena"] = {"places": places, "forfeited": forfeited, "points": points}
        rows = zip(
            self._order,
            match.scores,
            places,
            points,
            match.tallies(),
            lucks,
            all_stats,
            strict=True,
        )
        seats = tuple(
            SeatResult(entrant, score, place, earned, tallies=tallies, luck=own, **vars(stats))
            for entrant, score, place, earned, tallies, own, stats in rows
        )
        deal, rotation = (of_set["deal"], of_set["rotation"]) if of_set else (0, 0)
        version = luck.version if luck else None
        return MatchResult(deal, rotation, match.deals, seats, records.pack(log), version)

    def close(self) -> None:
        with self._held as stack:
            for seat in self._seats:
                stack.callback(seat.close)
