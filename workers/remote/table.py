"""One match with remote bots in it, from `start_game` to the closing of their sockets."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Self

from tile_arena.arena.core.contract import Entrant, FaultKind, MatchResult, SetPlan, Trial
from tile_arena.arena.jobs import lobby
from tile_arena.engine.chance import commitment
from tile_arena.engine.game import SEATS, Match
from tile_arena.engine.games import get_game
from tile_arena.engine.messages import msg
from tile_arena.workers.referee.advice import explain
from tile_arena.workers.referee.table import RefereeTable, as_failure, load_bot
from tile_arena.workers.remote.links import Link, Links
from tile_arena.workers.remote.seat import RemoteSeat

_VOID = "The arena had to stop this match. It is void, and counts against nobody."


class RemoteTable:
    """Leaving it before `announce` tells the bots that the match is void."""

    def __init__(self, links: Links, plan: SetPlan, remote: Mapping[int, Link | None]) -> None:
        """`remote` has the link of each remote entrant by its index, or None if it is absent."""
        self._plan, self._game = plan, get_game(plan.game)
        self._seats = {n: RemoteSeat(links, link, self._game) for n, link in remote.items()}
        self._begun = False
        self.match: Match | None = None
        """Once it has been dealt."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Bots whose match never began go back to waiting."""
        for seat in self._seats.values():
            if self._begun and seat.link and seat.link.open:
                seat.link.close(lobby.TRY_AGAIN, _VOID)

    def play(self, deal: int, rotation: int, stop: threading.Event) -> MatchResult:
        """Raises `Failure`, or `Stopped`."""
        plan, game = self._plan, self._game
        order = [(seat + rotation) % SEATS for seat in range(SEATS)]
        seeds = {"seeds": [f"{s:032x}" for s in plan.seeds], "commitment": commitment(plan.seeds)}
        with as_failure():
            bots = [
                self._seats[n].sit
                if n in self._seats
                else load_bot(each, game, plan.limits, None, forks=False)
                for n, each in enumerate(plan.entrants)
            ]
            match = game.start(plan.rules, plan.seeds[deal], _names(plan.entrants, order))
            with closing(
                RefereeTable(game, bots, order, plan.limits, stop, plan.entrants)
            ) as table:
                self._begun, self.match = True, match
                of_set = {**seeds, "deal": deal, "rotation": rotation}
                return table.play(match, plan.seeds[deal], of_set)

    def verdict(self, result: MatchResult) -> Trial:
        """On a validation, whose bot is the first entrant. Late answers do not fail it."""
        seat = self._seats[0]
        failing = [fault for fault in seat.stats.faults if fault.kind is not FaultKind.TIMEOUT]
        problems = [explain(fault) for fault in failing[:1]]
        if not problems and (seat.stats.forfeited or seat.wrong_replies):
            problems = [msg("It gave too few legal answers in time.")]
        others = self._game.remote_protocols[1:]
        usual = seat.link and seat.link.hello.protocol == self._game.remote_protocols[0]
        if problems and usual and others:
            problems.append(msg("An older client may need the protocol {0}.", ", ".join(others)))
        return Trial(problems, result)

    def announce(
        self, result: MatchResult, match: int | None, verdict: Trial | None = None
    ) -> None:
        """Ends the match for the bots. They learn who played once it is a stored `match`."""
        ending: dict[str, object] = {
            "scores": [seat.score for seat in result.seats],
            "places": [seat.place for seat in result.seats],
            "match": match,
        }
        if match:
            ending["names"] = _names(self._plan.entrants, [seat.entrant for seat in result.seats])
        for seat in self._seats.values():
            seat.tell(type="end_game", **ending)
            if verdict:
                reason = {"reason": "\n".join(verdict.problems)} if verdict.problems else {}
                seat.tell(type="validation_result", passed=not verdict.problems, **reason)
            if seat.link and seat.link.open:
                seat.link.close(lobby.FINISHED)


def _names(entrants: Sequence[Entrant], order: Sequence[int]) -> list[str]:
    return [entrants[entrant].name for entrant in order]
