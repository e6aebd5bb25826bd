"""Reading seasons. Each function takes a fixed number of queries, whatever the season's size."""

from collections import defaultdict
from collections.abc import Container
from itertools import accumulate
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from tile_arena.arena.bots.models import Bot, Version
from tile_arena.arena.competitions import knockout
from tile_arena.arena.competitions.models import (
    Act,
    Entrant,
    EntryStatus,
    Phase,
    Season,
    Slot,
    TableSet,
)
from tile_arena.arena.competitions.pairing import even_rounds
from tile_arena.arena.competitions.points import Tally
from tile_arena.arena.core.errors import Missing
from tile_arena.arena.core.names import find_named
from tile_arena.arena.jobs.models import PENDING, State
from tile_arena.arena.jobs.workers import missing_abilities
from tile_arena.arena.matches.models import MatchSet
from tile_arena.engine.game import SEATS, Json
from tile_arena.engine.messages import msg

ALL = Q()
"""For a parameter that narrows a season's entrants or slots."""

_OF_A_SEAT = (
    *("round", "tally", "extra_tally", "seed", "from_table", "finish"),
    *("table__number", "table__division", "entrant__status", "entrant__version__number"),
    *("entrant__bot__name", "entrant__bot__remote"),
)
_ZONES = {-1: "promotion", 1: "relegation"}


def seasons() -> QuerySet[Season]:
    """Seasons and brackets, ready for `summary`."""
    related = Season.objects.select_related("organiser", "champion__bot", "next")
    return related.annotate(field=Count("entrants", Q(entrants__status=EntryStatus.ENTERED)))


def find_season(name_or_id: str) -> Season:
    """By its name in any letter case, or failing that its id. Raises `Missing`."""
    given = name_or_id.strip()
    found = find_named(seasons(), given)
    if found is None and given.isascii() and given.isdigit() and len(given) < 18:
        found = seasons().filter(pk=int(given)).first()
    if found is None:
        raise Missing(msg("There is no season or bracket named {0!r:.90}.", given), "season")
    return found


def sets_of_season(name_or_id: str) -> QuerySet[MatchSet]:
    """Replayed rounds are included; their matches are void."""
    return MatchSet.objects.filter(season_link__table__round__season=find_season(name_or_id))


def is_pinned(version: Version) -> bool:
    """Whether a season that is not over still has to play this version."""
    playing = Entrant.objects.filter(version=version, status=EntryStatus.ENTERED)
    return playing.filter(season__phase=Phase.RUNNING).exists()


def enterable(season: Season, bots: QuerySet[Bot]) -> QuerySet[Bot]:
    """Those to offer in a form: not entered yet, and not remote unless it allows that."""
    others = bots.exclude(entrants__season=season)
    return others if season.config.remote_bots else others.filter(remote=False)


def audit_trail(season: Season) -> QuerySet[Act]:
    return season.acts.select_related("user").order_by("id")


def act_row(act: Act) -> Json:
    by = act.user.username if act.user else None
    fields = {name: getattr(act, name) for name in ("id", "source", "action", "subject", "reason")}
    return fields | {"at": act.at.isoformat(), "by": by}


def summary(season: Season) -> Json:
    """Of a row of `seasons()`, with no further query."""
    following = getattr(season, "next", None)
    times = ("created_at", "closes_at", "starts_at", "due_at", "ended_at")
    return {
        "id": season.pk,
        "name": season.name,
        "kind": season.kind,
        "game": season.game,
        "state": season.state,
        "organiser": season.organiser.username if season.organiser else None,
        "entrants": season.field,  # type: ignore[attr-defined]
        "champion": season.champion.bot.name if season.champion else None,
        "previous": season.previous_id,
        "next": following.pk if following else None,
        **{name: (at := getattr(season, name)) and at.isoformat() for name in times},
        "description": season.settings,
        "rules": season.rules,
    }


def detail(season: Season, *, with_code: bool = False) -> Json:
    """Of a row of `seasons()`. Ask for the join code only where `access.may_manage` holds."""
    return summary(season) | {
        "join_code": season.join_code if with_code and season.join_code else None,
        "cautions": cautions(season),
        "progress": progress(season),
    }


def _entrants(season: Season) -> QuerySet[Entrant]:
    return season.entrants.select_related("bot__owner", "version")


def _identity(entrant: Entrant) -> Json:
    return {
        "bot": entrant.bot.name,
        "bot_id": entrant.bot_id,
        "remote": entrant.bot.remote,
        "owner": entrant.bot.owner.username if entrant.bot.owner else None,
        "version": entrant.version.number if entrant.version else None,
        "status": entrant.status,
        "division": entrant.division,
    }


def entrant_rows(season: Season, only: Q = ALL) -> list[Json]:
    """In the order of entry. `version` is null until versions are pinned."""
    return [_identity(entrant) for entrant in _entrants(season).filter(only).order_by("id")]


def standing_rows(season: Season, only: Q = ALL) -> list[Json]:
    """The top division first, each ranked from 1. Empty until entry closes.

    `playoff` marks those in the play-off's draw; until it is drawn, those who would be.
    """
    table = _entrants(season).exclude(rank=None).order_by("division", "rank")
    ranked = table.filter(only).defer("tally")
    stages = season.slots.exclude(round__stage="").order_by("round__number")
    reached = dict(stages.values_list("entrant", "round__stage"))
    playoff: Container[int] = reached if season.config.playoff else ()
    if season.config.playoff and not reached:
        leaders = table.filter(status=EntryStatus.ENTERED)[: season.config.playoff]
        playoff = set(leaders.values_list("pk", flat=True))
    return [
        {"rank": entrant.rank}
        | _identity(entrant)
        | entrant.figures
        | {"zone": _ZONES.get(entrant.move), "playoff": entrant.pk in playoff}
        | {"stage": reached.get(entrant.pk, ""), "champion": entrant.pk == season.champion_id}
        for entrant in ranked
    ]


def division_tables(season: Season, only: Q = ALL) -> dict[int, list[Json]]:
    tables = defaultdict(list)
    for row in standing_rows(season, only):
        tables[row["division"]].append(row)
    return dict(tables)


def division_sizes(season: Season) -> dict[int, int]:
    """Empty until entry closes."""
    ranked = season.entrants.exclude(rank=None).order_by("division")
    return dict(ranked.values_list("division").annotate(Count("id")))


def cautions(season: Season) -> list[str]:
    """What the organiser should know about the rules, the field and what holds a round up."""
    config, found = season.config, season.config.cautions()
    # A bot that leaves once the last round is drawn no longer changes who sits out.
    last_round = season.slots.filter(round__number=config.rounds).values("entrant")
    playing = season.entrants.filter(Q(status=EntryStatus.ENTERED) | Q(pk__in=last_round))
    sizes = set(playing.values_list("division").annotate(size=Count("id")).order_by("division"))
    divided = season.phase == Phase.RUNNING or config.divisions == 1
    for size in sorted({size for _, size in sizes}) if divided else ():
        if config.rounds % even_rounds(size) and config.rank_by == "total":
            found.append(
                msg(
                    "Of {0} entrants, some play one round more than others unless the rounds "
                    "are a multiple of {1}; ranking by the mean allows for that.",
                    size,
                    even_rounds(size),
                )
            )
    if missing := missing_abilities(queued_needs(season)):
        found.append(
            msg(
                "The round cannot end while no worker has {0}. Ask the operator for one that "
                "has, or withdraw the bots that need it.",
                ", ".join(missing),
            )
        )
    return found


def progress(season: Season) -> Json:
    """How far it has come: `round` is the latest begun, and `matches` counts that round's.

    The matches of an earlier round that is being played again count too.
    """
    current = season.counted_rounds.last()
    now = Q(table__round=current.pk if current else 0) | Q(table__round__closed_at=None)
    sums = season.table_sets.aggregate(
        done=Sum("set__deals", filter=now & Q(set__state=State.DONE), default=0),
        left=Sum("set__deals", filter=now & Q(set__state__in=PENDING), default=0),
        parked=Count("id", filter=Q(set__state=State.PARKED) | Q(lost=True)),
    )
    entrants = season.active_entrants.count()
    planned = len(knockout.stages(season.config.knockout_field(entrants)))
    number = current.number if current else 0
    return {
        "round": number,
        "rounds": max(season.config.rounds + planned, number),
        "stage": current.stage if current else "",
        "matches_played": SEATS * sums["done"],
        "matches": SEATS * (sums["done"] + sums["left"]),
        "parked_sets": sums["parked"],
    }


def queued_needs(season: Season) -> set[str]:
    """What workers must have to play the sets that wait; see `arena.jobs.needs`."""
    links = TableSet.objects.filter(table__round__season=season, set__state=State.QUEUED)
    return set(links.values_list("set__needs", flat=True).distinct())


def round_rows(season: Season, shown: Q = ALL, **only: Any) -> list[Json]:
    """Each round that counts, with its tables and their sets.

    `only` filters the rounds, and `shown` their slots, of which it should keep whole tables.
    """
    rounds = list(season.counted_rounds.filter(**only))
    sets = defaultdict(list)
    slots = Slot.objects.filter(shown, round__in=rounds)
    links = TableSet.objects.filter(table__in=slots.values("table")).order_by("id")
    columns = ("state", "deals", "commitment", "shared_owner")
    for table, pk, extra, lost, *fields in links.values_list(
        "table", "set", "extra", "lost", *(f"set__{column}" for column in columns)
    ):
        found = {"id": pk, "extra": extra} | dict(zip(columns, fields, strict=True))
        sets[table].append(found | ({"state": State.PARKED.value} if lost else {}))
    rows: dict[int, Json] = {
        one.pk: {
            "number": one.number,
            "stage": one.stage,
            "attempt": one.attempt,
            "opened_at": one.opened_at.isoformat(),
            "closed_at": one.closed_at and one.closed_at.isoformat(),
            "hidden": False,
            "tables": [],
            "resting": [],
        }
        for one in rounds
    }
    linked = slots.select_related("entrant__bot", "entrant__version", "table").only(*_OF_A_SEAT)
    for slot in linked.order_by("table", "finish", "id").iterator():
        seats, tables = rows[slot.round_id]["resting"], rows[slot.round_id]["tables"]
        if table := slot.table:
            if not tables or tables[-1]["number"] != table.number:
                about = {"number": table.number, "division": table.division}
                tables.append(about | {"seats": [], "sets": sets[table.pk]})
            seats = tables[-1]["seats"]
        seats.append(seat_row(season, slot))
    return list(rows.values())


def round_names(season: Season) -> list[Json]:
    """The number and stage of each round that has begun."""
    return [dict(row) for row in season.counted_rounds.values("number", "stage")]


def hidden_rounds(season: Season) -> set[int]:
    """The numbers of the league rounds in which a remote bot has yet to play."""
    if not season.config.remote_bots:
        return set()
    waiting = season.table_sets.filter(
        table__round__stage="", set__state__in=PENDING, set__entries__version__bot__remote=True
    )
    return set(waiting.values_list("table__round__number", flat=True))


def public_round_rows(season: Season, shown: Q = ALL, **only: Any) -> list[Json]:
    """Like `round_rows`, but the `hidden_rounds` show no seats.

    All their tables are hidden, since the others would tell who sits at one. A knock-out's draw
    follows from the seeds, so hiding it would keep nothing secret.
    """
    hidden, rows = hidden_rounds(season), round_rows(season, shown, **only)
    for row in rows:
        if row["number"] in hidden:
            row["hidden"] = True
            row["tables"] = [table | {"seats": []} for table in row["tables"]]
    return rows


def seat_row(season: Season, slot: Slot) -> Json:
    points = season.config.points.points
    own, extra = Tally.load(slot.tally), Tally.load(slot.extra_tally)
    return {
        "bot": slot.entrant.bot.name,
        "bot_id": slot.entrant.bot_id,
        "remote": slot.entrant.bot.remote,
        "version": slot.entrant.version.number if slot.entrant.version else None,
        "status": slot.entrant.status,
        "matches": own.matches,
        "points": float(points(own)),
        "extra_points": float(points(extra)) if extra.matches else None,
        "seed": slot.seed,
        "from_table": slot.from_table,
        "finish": slot.finish,
    }


def drawn_bracket(season: Season, shown: Q = ALL) -> list[Json]:
    """The knock-out's stages, as `round_rows` gives them, then those to come, with empty tables.

    `resting` are those with a bye, and each seat says whether it went `through`.
    """
    drawn = round_rows(season, shown, number__gt=season.config.rounds)
    entrants, fields = season.active_entrants.count(), defaultdict(set)
    slots = season.slots.filter(round__number__in=[stage["number"] for stage in drawn])
    for number, bot in slots.values_list("round__number", "entrant__bot"):
        fields[number].add(bot)
    for stage in drawn:
        for table in [*stage["tables"], {"seats": stage["resting"]}]:
            through = fields.get(stage["number"] + 1) or _through(season, stage, table["seats"])
            for seat in table["seats"]:
                seat["through"] = seat["bot_id"] in through
    if season.ended_at:
        return drawn
    field = len(fields[drawn[-1]["number"]]) if drawn else season.config.knockout_field(entrants)
    for planned in knockout.stages(field)[bool(drawn) :]:
        empty: list[Json] = [
            {"number": number, "division": None, "seats": [], "sets": []}
            for number in range(1, planned.tables + 1)
        ]
        times = {"attempt": 0, "opened_at": None, "closed_at": None, "hidden": False}
        about = {"number": season.config.rounds + len(drawn) + 1, "stage": planned.name}
        drawn.append(about | times | {"tables": empty, "resting": []})
    return drawn


def seats_of(stage: Json) -> list[Json]:
    """Of one of `round_rows`, with those who sit it out."""
    return [seat for table in stage["tables"] for seat in table["seats"]] + list(stage["resting"])


def _through(season: Season, stage: Json, seats: list[Json]) -> list[int]:
    """From the latest stage."""
    if season.ended_at or stage["stage"] == knockout.FINAL:
        return [season.champion.bot_id] if season.champion else []
    placed = [seat for seat in seats if seat["finish"] and seat["status"] == EntryStatus.ENTERED]
    return [seat["bot_id"] for seat in placed[: knockout.ADVANCE]]


def points_race(season: Season, only: Q = ALL) -> Json:
    """Each entrant's running total after each league round that has begun, in table order."""
    ranked = _entrants(season).filter(only).exclude(rank=None).defer("tally", "figures")
    slots = season.slots.filter(round__stage="", entrant__in=ranked)
    points = season.config.points.points
    won = {
        (entrant, number): points(Tally.load(stored))
        for entrant, number, stored in slots.values_list("entrant", "round__number", "tally")
    }
    numbers = sorted({number for _, number in won})
    series = []
    for entrant in ranked.order_by("division", "rank"):
        totals = accumulate(won.get((entrant.pk, number), 0) for number in numbers)
        series.append(_identity(entrant) | {"points": [float(total) for total in totals]})
    return {"rounds": numbers, "series": series}
