"""Plays and records the lobby's three kinds of match: validations, ranked matches and seasons'."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from django.db import connection

from tile_arena.arena.bots.models import Bot, Version
from tile_arena.arena.bots.remote import accept_validation
from tile_arena.arena.core.contract import Entrant, SetPlan, Stopped, deals_of_rotation
from tile_arena.arena.matches.files import require_own_store
from tile_arena.arena.matches.models import MatchSet
from tile_arena.arena.matches.results import accept_result
from tile_arena.arena.ratings import ladders
from tile_arena.arena.ratings.models import Ladder
from tile_arena.engine.chance import new_seed
from tile_arena.engine.game import SEATS
from tile_arena.engine.games import arena_rules, get_game
from tile_arena.workers.referee.trial import OPPONENT
from tile_arena.workers.remote.links import Link, Links
from tile_arena.workers.remote.table import RemoteTable
from tile_arena.workers.runner.memory import Reservation
from tile_arena.workers.runner.play_job import entrants_of, plan_of

ABSENT_SECONDS = 60.0
"""A season's table waits so long for a bot to connect, and then plays without it."""
_GATHER_STEP = 0.1

_writers = threading.Semaphore(2)
"""There may be hundreds of tables, and each that writes needs a connection to the database."""


class RemoteMatches:
    """Each method runs in a table's own thread, and raises `Stopped` if its match is void."""

    def __init__(self, links: Links, persist: Callable[[Callable[[], Any]], Any]) -> None:
        self._links, self._persist = links, persist

    def _write(self, write: Callable[..., Any], *arguments: object) -> Any:
        with _writers, closing(connection):
            return self._persist(partial(write, *arguments))

    def validate(self, bot: Bot, link: Link, stop: threading.Event) -> None:
        game = get_game(bot.game)
        entrants = (Entrant(bot.name), *[Entrant(OPPONENT, house=OPPONENT)] * (SEATS - 1))
        rules = arena_rules(game, None, game.short_options)
        plan = SetPlan(game.name, rules, entrants, (new_seed(),))
        with RemoteTable(self._links, plan, {0: link}) as table:
            result = table.play(0, 0, stop)
            verdict = table.verdict(result)
            self._write(accept_validation, bot, verdict)
            table.announce(result, None, verdict)

    def play_ranked(
        self, ladder: Ladder, lineup: Sequence[Version], memory: Reservation, stop: threading.Event
    ) -> None:
        """Its set is written only at the end, since a running set would show who plays in it."""
        bots = {n: version.bot_id for n, version in enumerate(lineup) if version.bot.remote}
        with ExitStack() as held:
            held.callback(memory.release)
            rules, limits = ladders.rules_and_limits(ladder)
            entrants = entrants_of(lineup, held, stop, memory.release)
            plan = SetPlan(ladder.game, rules, entrants, (new_seed(),), limits)
            links = {n: self._links.ranked_link(bot) for n, bot in bots.items()}
            if not all(links.values()):
                return
            with (
                RemoteTable(self._links, plan, links) as table,
                self._links.broadcast.offer(plan.game, lambda: table.match) as offer,
            ):
                result = table.play(0, 0, stop)
                self._write(require_own_store)
                played = self._write(ladders.claim_remote_match, ladder, lineup, plan.seeds[0])
                self._write(accept_result, played, [result])
                offer.stored = self._write(played.matches.values_list("pk", flat=True).first)
                table.announce(result, offer.stored)

    def play_season_set(
        self, match_set: MatchSet, ready_at: float, stop: threading.Event
    ) -> Callable[[], bool]:
        """Returns the call that records the result."""
        self._write(require_own_store)
        lineup = [entry.version for entry in match_set.entries.select_related("version__bot")]
        bots = {n: version.bot_id for n, version in enumerate(lineup) if version.bot.remote}
        results = []
        with ExitStack() as held:
            plan = plan_of(match_set, entrants_of(lineup, held, stop))
            bots_mb = plan.limits.memory_mb * sum(bool(each.folder) for each in plan.entrants)
            held.enter_context(Reservation(bots_mb, urgent=False).held(stop))
            for rotation in plan.rotations:
                for deal in deals_of_rotation(rotation, len(plan.seeds), plan.repeats):
                    found = self._gather(bots, ready_at, stop)
                    with RemoteTable(self._links, plan, found) as table:
                        results.append(table.play(deal, rotation, stop))
                        table.announce(results[-1], None)
        self._write(require_own_store)
        return partial(accept_result, match_set, results)

    def _gather(
        self, bots: Mapping[int, int], ready_at: float, stop: threading.Event
    ) -> dict[int, Link | None]:
        """Waits until each is either ready to play or absent.

        A bot's absences add up, or it could hold a season up for ever by coming and going.
        """
        links, away = self._links, dict.fromkeys(bots, 0.0)
        while not stop.wait(_GATHER_STEP):
            found = {n: links.ranked_link(bot) for n, bot in bots.items()}
            for n, bot in bots.items():
                if seconds := links.seconds_away(bot, ready_at):
                    away[n] = max(away[n] + _GATHER_STEP, seconds)
            if all(
                bot not in links.seated if found[n] else away[n] > ABSENT_SECONDS
                for n, bot in bots.items()
            ):
                return found
        raise Stopped
