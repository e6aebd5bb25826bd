"""A season's final, one match at a time, for those who do not know yet how it went."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from tile_arena.arena.competitions import knockout
from tile_arena.arena.competitions.models import Phase, Season, SeasonTable
from tile_arena.arena.competitions.points import Finish, Tally, tally
from tile_arena.arena.matches.models import Match, Seat


class Line(NamedTuple):
    """A finalist's points so far."""

    name: str
    points: float
    extra_points: float | None
    """None until the extra deals of a tie have begun."""


def seasons_with_finals() -> QuerySet[Season]:
    """Those whose final has been drawn, the newest first."""
    drawn = Q(rounds__stage=knockout.FINAL, rounds__discarded=False)
    return Season.objects.filter(drawn).exclude(phase=Phase.CANCELLED).order_by("-id")


def final_table(season: Season) -> SeasonTable | None:
    return season.tables.filter(round__stage=knockout.FINAL).first()


def match_ids(table: SeasonTable, count: int) -> list[int]:
    """The first so many that count, in the order in which they were stored."""
    matches = Match.objects.filter(set__season_link__table=table, void=False).order_by("id")
    return list(matches.values_list("pk", flat=True)[:count])


def standing(season: Season, table: SeasonTable, up_to: int) -> list[Line]:
    """After the matches with ids `up_to` this one. Those who are level are in order of seeding."""
    links = {link.set_id: link for link in table.links.all()}
    seats = Seat.objects.filter(match__set__in=links, match__void=False, match__lte=up_to)
    played: dict[bool, dict[int, list[Finish]]] = {False: {}, True: {}}
    for match, of_set, position, place, earned in seats.values_list(
        "match", "match__set", "position", "place", "points"
    ):
        link = links[of_set]
        finish = Finish(link.lineup[position], place, earned)
        played[link.extra].setdefault(match, []).append(finish)
    main, extra = tally(played[False].values()), tally(played[True].values())
    points = season.config.points.points
    lines = [
        Line(
            slot.entrant.bot.name,
            float(points(main.get(slot.entrant_id, Tally()))),
            float(points(extra.get(slot.entrant_id, Tally()))) if extra else None,
        )
        for slot in table.slots.select_related("entrant__bot").order_by("seed")
    ]
    return sorted(lines, key=lambda line: (-line.points, -(line.extra_points or 0)))
