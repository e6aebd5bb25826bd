"""Kept matches that house bots played, with people named in their seats."""

from functools import cache

from django.utils import timezone

from tests.frontend.web.replays import SHORT
from tile_arena.arena.accounts.services import hash_secret
from tile_arena.arena.history.models import Holder, Kind, PlayedMatch, PlayedSeat, new_key
from tile_arena.arena.history.services import keep_match
from tile_arena.bots.house import house_bots
from tile_arena.engine.games import get_game
from tile_arena.workers.runner.review_worker import ReviewWorker

COOKIE = "g" * 43
GUEST = Holder(None, hash_secret(COOKIE), "here")


@cache
def finished(name, seed=7, **options):
    """Its rules, and a short match between `easy` bots that nobody may alter."""
    game = get_game(name)
    rules = game.rule_book.make(None, SHORT[name] | options)
    match = game.start(rules, seed, seated=False)
    players = [house_bots(game)["easy"].make(seat) for seat in range(4)]
    while not match.over:
        match.play({seat: players[seat].choose(match.view(seat)) for seat in match.to_move})
    return rules, match


def keep(*players, game="okey101", at=None, **options):
    """A player is a level, a `Holder`, or a holder and a name. `easy` fills the other seats."""

    def seat(player):
        if isinstance(player, str):
            return PlayedSeat(kind=Kind.HOUSE, name=player)
        holder, name = (player, "") if isinstance(player, Holder) else player
        return PlayedSeat(kind=Kind.PERSON, name=name, **holder.fields)

    seats, key = [seat(each) for each in (*players, *["easy"] * 4)[:4]], new_key()
    keep_match(key, get_game(game), *finished(game, **options), seats, at or timezone.now())
    return PlayedMatch.objects.get(key=key)


def work():
    """Does all the reviews and luck that wait."""
    ReviewWorker("reviews").drain()
