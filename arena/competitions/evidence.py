"""What lies behind a season's figures: its matches, stand-ins and the rulings that changed it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Prefetch, Q, QuerySet

from tile_arena.arena.bots.models import Version
from tile_arena.arena.competitions import order_reasons, selectors
from tile_arena.arena.competitions.models import (
    Act,
    Action,
    Entrant,
    EntryStatus,
    Season,
    Slot,
    TableSet,
)
from tile_arena.arena.competitions.points import Finish, Tally, tally
from tile_arena.arena.jobs.models import State
from tile_arena.arena.matches.models import Entry, Match, Seat
from tile_arena.engine.game import SEATS, Json

_LEAVING = (Action.DROPPED, Action.WITHDREW, Action.DISQUALIFIED)
_ROUTINE = (
    *(Action.CREATED, Action.CHANGED, Action.ENTERED, Action.STARTED, Action.PINNED),
    *(Action.PAUSED, Action.RESUMED, Action.RETRIED, Action.FINISHED),
)


class StandIn(NamedTuple):
    """A house bot's part at one table."""

    round: int
    stage: str
    table: int
    version: Version
    replaced: Entrant | None
    """None if the seat was empty from the start."""
    matches: int


class SeatPoints(NamedTuple):
    """What one seat of a match meant for the season."""

    seat: Seat
    entrant: Entrant | None
    """Whose seat it is, even if a house bot stood in."""
    stands_in: bool
    points: float | None
    """None for a stand-in, and in a void match."""


def _chairs(tables: Iterable[int]) -> dict[int, list[Entrant | None]]:
    """Each table's four entrants, with None for an empty seat."""
    seated = defaultdict(list)
    slots = Slot.objects.filter(table__in=tables).order_by("id")
    for slot in slots.select_related("entrant__bot", "entrant__version__bot"):
        seated[slot.table_id or 0].append(slot.entrant)
    return {table: [*found, *[None] * (SEATS - len(found))] for table, found in seated.items()}


def stand_ins(season: Season, **only: Any) -> list[StandIn]:
    """In the order of play, but none of a hidden round. `only` filters the season's `TableSet`s."""
    links = season.table_sets.filter(**only).exclude(set__state=State.CANCELLED)
    links = links.exclude(table__round__number__in=selectors.hidden_rounds(season))
    no_entrant = Q()
    for position in range(SEATS):
        no_entrant |= Q(position=position, **{f"set__season_link__lineup__{position}": None})
    house = Entry.objects.filter(no_entrant, set__season_link__in=links)
    entries = house.select_related("version__bot", "set__season_link__table__round").defer(
        "tallies", *(f"set__{name}" for name in ("rules", "limits", "seeds", "placings", "lucks"))
    )
    played: Counter[tuple[Any, ...]] = Counter()
    for entry in entries.order_by("set__season_link__table", "set", "position"):
        link = entry.set.season_link
        played[link.table, entry.version, link.chairs[entry.position]] += entry.matches
    chairs = _chairs({table.pk for table, _, _ in played})
    return [
        StandIn(at.round.number, at.round.stage, at.number, version, chairs[at.pk][chair], matches)
        for (at, version, chair), matches in played.items()
    ]


def explained_rounds(rounds: Sequence[Json], house: Iterable[StandIn]) -> list[Json]:
    """Rows of `round_rows` or `drawn_bracket`, in which each table says why it went as it did.

    Seats are in order of merit. A table gains its `stand_ins`, its `ties`, whether it was
    `extended` by extra deals, and the seats that had left and `gave_way` to a bot behind them.
    """
    by_table = defaultdict(list)
    for one in house:
        by_table[one.round, one.table].append(one)

    def explained(number: int, table: Json) -> Json:
        seats = sorted(table["seats"], key=lambda seat: (seat["finish"] or 0, -seat["points"]))
        last_through = max(
            (seat["finish"] or 0 for seat in seats if seat.get("through")), default=0
        )
        return table | {
            "seats": seats,
            "stand_ins": by_table[number, table["number"]],
            "ties": [reason for reason in order_reasons.at_table(seats) if reason.level],
            "extended": any(one["extra"] for one in table["sets"]),
            "gave_way": [
                seat
                for seat in seats[:last_through]
                if not seat["through"] and seat["status"] != EntryStatus.ENTERED
            ],
        }

    return [
        row | {"tables": [explained(row["number"], table) for table in row["tables"]]}
        for row in rounds
    ]


def league_rounds_of(season: Season, bot: int) -> list[Json]:
    """An entrant's league rounds, each with its table, its opponents and its running `total`."""
    league = season.slots.filter(round__stage="")
    league = league.select_related("round", "table", "entrant__bot", "entrant__version")
    own, hidden = league.filter(entrant__bot=bot), selectors.hidden_rounds(season)
    opponents = defaultdict(list)
    for slot in league.filter(table__in=own.values("table")).exclude(entrant__bot=bot):
        opponents[slot.table_id].append(selectors.seat_row(season, slot))
    void = season.table_sets.filter(table__in=own.values("table"), set__matches__void=True)
    voided = dict(void.values_list("table").annotate(Count("set__matches")).order_by())
    rows, so_far = [], Tally()
    for slot in own.order_by("round__number"):
        so_far.add(Tally.load(slot.tally))
        table = None if slot.round.number in hidden else slot.table
        rows.append(
            selectors.seat_row(season, slot)
            | {
                "number": slot.round.number,
                "resting": slot.table is None,
                "table": table and table.number,
                "opponents": opponents[table.pk] if table else [],
                "void": voided.get(table.pk, 0) if table else 0,
                "total": float(season.config.points.points(so_far)),
            }
        )
    return rows


def link_of(match_set: int) -> TableSet | None:
    """Where a set was played, if in a season."""
    return TableSet.objects.filter(set=match_set).select_related("table__round__season").first()


def table_matches(season: Season, number: int, table: int) -> QuerySet[Match]:
    """A table's matches, ready for `seat_points`."""
    links = season.table_sets.filter(table__round__number=number, table__number=table)
    seats = Seat.objects.select_related("version__bot", "bot")
    matches = Match.objects.filter(set__season_link__in=links).order_by("id")
    return matches.prefetch_related("set__season_link", Prefetch("seats", seats))


def seat_points(season: Season, matches: Iterable[Match]) -> list[list[SeatPoints]]:
    """For each of a season's matches, its seats in the order of its table's slots."""
    matches = list(matches)
    chairs = _chairs({match.set.season_link.table_id for match in matches})
    found = []
    for match in matches:
        link, seats = match.set.season_link, match.seats.all()
        finishes = [Finish(link.lineup[seat.position], seat.place, seat.points) for seat in seats]
        won = {} if match.void else tally([finishes])
        by_chair = {}
        for seat, (key, _, _) in zip(seats, finishes, strict=True):
            chair = link.chairs[seat.position]
            points = float(season.config.points.points(won[key])) if key in won else None
            by_chair[chair] = SeatPoints(seat, chairs[link.table_id][chair], key is None, points)
        found.append([by_chair[chair] for chair in range(SEATS)])
    return found


def left_the_playoff(season: Season) -> QuerySet[Entrant]:
    """Those who left after they were drawn for it."""
    drawn = season.slots.exclude(round__stage="").values("entrant")
    gone = season.entrants.filter(pk__in=drawn).exclude(status=EntryStatus.ENTERED)
    return gone.select_related("bot").order_by("division", "rank")


def rulings(season: Season) -> QuerySet[Act]:
    """The lines of the audit trail that changed who plays or what counts."""
    return selectors.audit_trail(season).exclude(action__in=_ROUTINE)


def leaving_of(season: Season, bot: str) -> Act | None:
    """The ruling that last took this bot out of the season."""
    acts = rulings(season).filter(action__in=_LEAVING).reverse()
    return next((act for act in acts if act.subject == bot), None)


def voiding_of(season: Season, match: int) -> Act | None:
    return rulings(season).filter(match=match).first()
