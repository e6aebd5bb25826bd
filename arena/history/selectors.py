"""Reads of a person's record: their matches, a match's log, and their statistics."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from django.db.models import Count, Max, QuerySet

from tile_arena.arena.history.models import Holder, Kind, PlayedMatch, PlayedSeat
from tile_arena.arena.ratings.figures import flat_sums, statistics_in_logs, value_of
from tile_arena.arena.ratings.places import MeanPlace, adjusted_place, shared_places
from tile_arena.arena.ratings.selectors import Figure
from tile_arena.bots.house import house_bots
from tile_arena.engine.game import SEATS, Game
from tile_arena.engine.records import unpack

_OPPONENTS = 30


class Category(NamedTuple):
    """Matches whose places can be averaged together."""

    game: str
    partners: bool
    matches: int


@dataclass
class Meetings:
    """The matches against one house level, uploaded bot or person."""

    kind: str
    name: str
    matches: int = 0
    places: float = 0
    """One's own, added up."""
    seats: int = 0
    """Of the opponent, who may have several in a match."""
    above: float = 0
    """How many of those one finished above, a level one counting half."""

    @property
    def mean_place(self) -> float:
        return self.places / self.matches

    @property
    def share(self) -> float:
        return self.above / self.seats


class Summary(NamedTuple):
    matches: int
    mean_place: float
    luck: float | None
    """In places, for each match whose luck is known."""
    adjusted: MeanPlace
    without_luck: int
    """How many matches count by their real places, as their luck is not known yet."""
    places: list[Figure]
    figures: list[Figure]
    """Each has the opponents' value as its `field`."""
    opponents: list[Meetings]


def seats_of(holder: Holder) -> QuerySet[PlayedSeat]:
    """The latest first."""
    return PlayedSeat.objects.filter(holder.owns).order_by("-match_id", "seat")


def categories_of(holder: Holder) -> list[Category]:
    """The one that was played last comes first."""
    grouped = seats_of(holder).values_list("match__game", "match__partners")
    rows = grouped.annotate(matches=Count("pk"), last=Max("match")).order_by("-last")
    return [Category(*row[:3]) for row in rows]


def log_of(match: PlayedMatch) -> str:
    """With its players' names."""
    first, _, rest = unpack(bytes(match.log)).partition("\n")
    names = [seat.name or "Guest" for seat in match.seats.all()]
    return f"{msgspec.json.encode(msgspec.json.decode(first) | {'names': names}).decode()}\n{rest}"


def summarise(game: Game, seats: QuerySet[PlayedSeat], partners: bool) -> Summary:
    """Of one category's seats, of which there is at least one."""
    columns = ("match", "kind", "name", "place", "score", "luck", "tallies")
    tables = defaultdict(list)
    everyone = PlayedSeat.objects.filter(match__in=seats.values("match"))
    for row in everyone.values_list(*columns, named=True):
        tables[row.match].append(row)
    own, field = [], []
    met: dict[tuple[str, str], Meetings] = {}
    results: list[tuple[float, float | None]] = []
    for match, seat in seats.values_list("match", "seat"):
        if not (table := tables.get(match)):  # it has just ended
            continue
        place = shared_places([row.place for row in table])[seat]
        results.append((place, table[seat].luck))
        own.append(table[seat])
        rivals = [table[(seat + n) % SEATS] for n in ((1, 3) if partners else (1, 2, 3))]
        for key in {(row.kind, row.name) for row in rivals}:
            meetings = met.get(key) or met.setdefault(key, Meetings(*key))
            meetings.matches += 1
            meetings.places += place
        for row in rivals:
            field.append(row)
            meetings, lead = met[row.kind, row.name], row.place - table[seat].place
            meetings.seats += 1
            meetings.above += 0.5 if lead == 0 else lead > 0
    mine, theirs = _sums(own), _sums(field)
    figures = [
        Figure(each.name, each.label, each.is_share, value_of(mine, each), value_of(theirs, each))
        for each in statistics_in_logs(game)
        if each.name != "forfeits"
    ]
    lucks = [luck for _, luck in results if luck is not None]
    levels = [(Kind.HOUSE.value, level) for level in house_bots(game)]
    others = sorted(met.keys() - levels, key=lambda key: (-met[key].matches, key))
    return Summary(
        len(results),
        sum(place for place, _ in results) / len(results),
        sum(lucks) / len(lucks) if lucks else None,
        adjusted_place([(n, place + (luck or 0)) for n, (place, luck) in enumerate(results)]),
        len(results) - len(lucks),
        figures[:SEATS],
        figures[SEATS:],
        [met[key] for key in (*levels, *others[:_OPPONENTS]) if key in met],
    )


def _sums(seats: list[Any]) -> dict[str, float]:
    places, tallies = [0] * SEATS, defaultdict[str, int](int)
    for seat in seats:
        places[seat.place - 1] += 1
        for name, count in seat.tallies.items():
            tallies[name] += count
    return flat_sums(places, tallies, matches=len(seats), score=sum(seat.score for seat in seats))
