"""A visitor's kept matches as pages show them: their players' names, and their replays."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from tile_arena.arena.history.models import Kind, PlayedSeat
from tile_arena.arena.history.selectors import log_of
from tile_arena.engine.games import get_game
from tile_arena.frontend.web.games.replay import Replay
from tile_arena.frontend.web.live.characters import as_reader, characters, level_names
from tile_arena.frontend.web.replays import build_replay, part_with


def player_label(kind: str, name: str) -> str:
    return level_names().get(name, name) if kind == Kind.HOUSE else name or _("Guest")


def seat_names(seats: Sequence[PlayedSeat], own: int) -> list[str]:
    """A house bot has its character's name, as at the table, and its level."""
    known = characters()

    def name(seat: PlayedSeat) -> str:
        label = _("You") if seat.seat == own else player_label(seat.kind, seat.name)
        if seat.kind == Kind.HOUSE and seat.character in known:
            return f"{known[seat.character].label} ({label})"
        return f"{label} v{seat.number}" if seat.number else label

    return [name(seat) for seat in seats]


def replay_of_seat(own: PlayedSeat, hand: int = 1) -> Replay:
    """The part that holds `hand`. Raises `BadRecord`."""
    match = own.match
    replay = build_replay(get_game(match.game), log_of(match), part_with(hand, match.hands))
    replay.names = seat_names(list(match.seats.all()), own.seat)
    # A replay's captions and verdicts are in the third person.
    character = characters().get(own.character)
    name = own.name or (character.label if character else _("Guest"))
    replay.names[own.seat] = as_reader(name)
    return replay
