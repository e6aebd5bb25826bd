"""The home page's match: remote bots in play, or else a recent ladder match, or else house bots.

Only ladder matches are shown. Each has a seed that no other set uses, and none spoils a final.
"""

from datetime import UTC, datetime
from functools import cache
from itertools import chain, zip_longest
from string import ascii_uppercase
from time import time

from django.urls import reverse
from django.utils.translation import gettext as _

from tile_arena.arena.core.errors import Missing
from tile_arena.arena.jobs import lobby
from tile_arena.arena.matches.models import LADDER, Match
from tile_arena.arena.matches.selectors import MatchFilter, match_ids
from tile_arena.bots.playing import play
from tile_arena.engine import game as engine
from tile_arena.engine.chance import derive
from tile_arena.engine.errors import BadRecord
from tile_arena.engine.game import SEATS, Json
from tile_arena.engine.games import FOLDERS, get_game
from tile_arena.frontend.web.games.replay import replay_builder
from tile_arena.frontend.web.games.spectator import public_hand
from tile_arena.frontend.web.watch.pieces import in_batches, outcome, piece_of, stored_piece
from tile_arena.frontend.web.watch.shared import shared

EXHIBITIONS = 3
"""Of each game."""

_LOBBY_SECONDS = 2
_RECENT_SECONDS = 30
_SLOT_SECONDS = 300
"""All who come in one such period join the same match, about as far into it as the others are."""
_HAND_SECONDS = 75
_LOOKED_AT = 48
_LEVEL = "normal"


def on_air() -> lobby.OnAir | None:
    return shared("on air", _LOBBY_SECONDS, lobby.on_air)


def now_showing(after: str) -> Json:
    """What to watch, after the `match` that an earlier answer named.

    `start` says how much of the first piece to leave out, from 0 to 1.
    """
    if (air := on_air()) and air.showing:
        address = reverse("web:watch-live", args=[air.showing.number])
        return {"match": address, "hand": air.showing.deals, "start": 1, "live": True}
    slot, elapsed = divmod(time(), _SLOT_SECONDS)
    recorded = shared(("recorded", slot), _RECENT_SECONDS, lambda: _recorded(int(slot)))
    if after:
        following = recorded.index(after) + 1 if after in recorded else 0
        return {"match": recorded[following % len(recorded)], "hand": 1, "start": 0}
    hands, seconds = divmod(elapsed, _HAND_SECONDS)
    return {"match": recorded[0], "hand": int(hands) + 1, "start": 0.9 * seconds / _HAND_SECONDS}


def _recorded(slot: int) -> list[str]:
    """The addresses of matches, in which the games take turns."""
    games, began = list(FOLDERS), datetime.fromtimestamp(slot * _SLOT_SECONDS, UTC)
    games = games[slot % len(games) :] + games[: slot % len(games)]
    found = filter(None, chain(*zip_longest(*(_recent(game, began) for game in games))))
    addresses = [reverse("web:watch-match", args=[pk]) for pk in found]
    if len(addresses) > 1:
        return addresses
    numbers = [(slot + n) % EXHIBITIONS for n in range(EXHIBITIONS)]
    return addresses + [reverse("web:watch-house", args=[g, n]) for n in numbers for g in games]


def _recent(game: str, began: datetime) -> list[int]:
    """No deal twice. Those from before the slot `began` come first, so that the first stays."""
    ids = match_ids(MatchFilter(game=game, purpose=LADDER), _LOOKED_AT)
    matches = Match.objects.filter(pk__in=ids, rotation=0, void=False).exclude(set__logs="")
    rows = matches.order_by("-id").values_list("pk", "finished_at")
    return [pk for pk, at in sorted(rows, key=lambda row: row[1] >= began)]


def recent_piece(pk: int, hand: int) -> Json:
    """House bots stand in for a match whose log is lost."""
    game = Match.objects.filter(pk=pk, purpose=LADDER).values_list("game", flat=True).first()
    if game is None:
        return {}
    try:
        piece = stored_piece(pk, hand, reverse("web:watch-match", args=[pk]))
    except (Missing, BadRecord):
        return {"next": reverse("web:watch-house", args=[game, pk % EXHIBITIONS])}
    link = {"label": _("Open the replay"), "address": reverse("web:replay", args=[pk])}
    return piece | {"about": _("A recent match on the ladder"), "link": link}


def live_piece(showing: lobby.Showing, number: int) -> Json:
    """The bots are not named, since none may know its opponents before the end."""
    address, game = reverse("web:watch-live", args=[showing.number]), get_game(showing.game)
    again = {"again": f"{address}?hand={number}"}
    try:
        hand = public_hand(game, showing.log, number)
    except BadRecord:  # the log was read in the middle of a move
        return again
    names = [_("Bot %(letter)s") % {"letter": letter} for letter in ascii_uppercase[:SEATS]]
    about = _("Remote bots on the ladder. Their names and tiles are hidden until the end.")
    piece = piece_of(game, hand, number, names) | {"about": about, "live": True}
    if number < showing.deals:
        return piece | {"next": f"{address}?hand={number + 1}"}
    return piece | again | {"frames": in_batches(hand.frames)}


def exhibition_piece(name: str, number: int, hand: int) -> Json:
    game, match = get_game(name), _exhibition(name, number)
    hand = min(hand, match.deals)
    replay = replay_builder(game).of_match(match, range(hand - 1, hand))
    piece = piece_of(game, replay.hands[hand - 1], hand, replay.names)
    piece["about"] = _("An exhibition by the house bots")
    if hand < match.deals:
        address = reverse("web:watch-house", args=[name, number])
        return piece | {"next": f"{address}?hand={hand + 1}"}
    return piece | outcome(replay)


@cache
def _exhibition(name: str, number: int) -> engine.Match:
    names = [f"{_LEVEL} {letter}" for letter in ascii_uppercase[:SEATS]]
    seed, options = derive(number, "exhibition"), get_game(name).short_options
    return play(name, [_LEVEL] * SEATS, seed, None, names=names, **options)
