"""The public pages of seasons and brackets."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import chain
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_safe

from tile_arena.arena.bots.models import Bot
from tile_arena.arena.competitions import access, evidence, order_reasons, selectors
from tile_arena.arena.competitions.models import LIVE, EntryStatus, Phase, Season
from tile_arena.arena.jobs.models import Worker
from tile_arena.engine.game import SEATS, Json
from tile_arena.engine.games import get_game
from tile_arena.frontend.web.entrant_pages import page_of_entrants
from tile_arena.frontend.web.pages import no_content_if_seen, page
from tile_arena.frontend.web.rule_values import changed_options, display_value

_PAGE = 50
_NOTES = 12
"""How many rulings a season's page lists, and how many ties it shows unfolded."""
_DRAWN_FIELD = 64
"""A knock-out stage of more is a link on the season's page, and not a part of its diagram."""
_CHART_LINES = 12
"""As many lines as a chart can tell apart."""


def season_or_404(pk: int) -> Season:
    return get_object_or_404(selectors.seasons(), pk=pk)


@require_safe
def season_list(request: HttpRequest) -> HttpResponse:
    ended = selectors.seasons().exclude(phase__in=LIVE).order_by("-ended_at", "-id")
    context = {
        "live": selectors.seasons().filter(phase__in=LIVE).order_by("-id"),
        "ended": Paginator(ended, _PAGE).get_page(request.GET.get("page")),
        "organises": access.may_organise(request.user),
    }
    return page(request, "web/seasons/list.html", context)


@require_safe
def season_page(request: HttpRequest, pk: int) -> HttpResponse:
    season = season_or_404(pk)
    progress, sizes = selectors.progress(season), selectors.division_sizes(season)
    listed = page_of_entrants(request, season, ranked=bool(sizes))
    tables = selectors.division_tables(season, listed.only) if sizes else {}
    small = season.rounds.alias(field=Count("slots")).filter(field__lte=_DRAWN_FIELD)
    changing: dict[str, Any] = {
        "state": season.state,
        "due_at": season.due_at,
        "open": season.entry_is_open,
        "progress": progress,
        "entrants": [] if sizes else selectors.entrant_rows(season, listed.only),
        "sizes": sizes,
        "found": listed.rows.paginator.count,
        "tables": tables,
        "bracket": selectors.drawn_bracket(season, Q(round__in=small.exclude(stage=""))),
        "idle": season.state == Phase.RUNNING and not Worker.objects.playing_sets().exists(),
    }
    stamp = sha256(repr(changing).encode()).hexdigest()[:16]
    if same := no_content_if_seen(request, stamp):
        return same
    changed = changed_options(get_game(season.game), season.rules)
    race = selectors.points_race(season, Q(division__in=tables, rank__lte=_CHART_LINES))
    stand_ins, reasons = evidence.stand_ins(season), []
    if season.kind == "season" and not listed.search:
        reasons = order_reasons.in_standings(season, tables)
    ties = [reason for reason in reasons if reason.level and reason.above["matches"]]
    context = changing | {
        "season": season,
        "about": season.config,
        "stamp": stamp,
        "listed": listed,
        "divisions": [
            {
                "number": number,
                "rows": rows,
                "uneven": season.ended_at and len({row["matches"] for row in rows}) > 1,
                "race": _points_chart(race, number),
                "ties": [reason for reason in ties if reason.above["division"] == number],
            }
            for number, rows in tables.items()
        ],
        "bracket": [
            stage | {"drawn": 0 < len(stage["tables"]) <= _DRAWN_FIELD // SEATS}
            for stage in evidence.explained_rounds(changing["bracket"], stand_ins)
        ],
        "stand_ins": [one for one in stand_ins if one.replaced],
        "filled_seats": any(not one.replaced for one in stand_ins),
        "rulings": list(evidence.rulings(season).reverse()[: _NOTES + 1]),
        "correcting": season.is_being_corrected,
        "most_notes": _NOTES,
        "begun": selectors.round_names(season),
        "share": progress["matches_played"] / (progress["matches"] or 1),
        "changed_rules": [(each.help, display_value(season.rules[each.name])) for each in changed],
        "manages": access.may_manage(request.user, season),
    }
    if request.user.is_authenticated and not season.ended_at:
        own = Bot.objects.filter(owner=request.user, game=season.game).order_by("name")
        context["enterable"] = selectors.enterable(season, own.filter(retired=False))
        context["playing"] = own.filter(entrants__season=season, entrants__status="entered")
    return page(request, "web/seasons/page.html", context, "web/seasons/live.html")


def _points_chart(race: Json, division: int) -> Json | None:
    own = [line for line in race["series"] if line["division"] == division]
    lines = [{"label": line["bot"], "values": [0, *line["points"]]} for line in own]
    return {"x": [0, *race["rounds"]], "lines": lines} if race["rounds"] else None


def _round_context(season: Season, number: int, shown: Q) -> dict[str, Any]:
    begun = selectors.round_names(season)
    if number not in (each["number"] for each in begun):
        raise Http404
    if number > season.config.rounds:
        stages = selectors.drawn_bracket(season, shown & Q(round__number=number))
        rows = [row for row in stages if row["number"] == number]
    else:
        rows = selectors.public_round_rows(season, shown, number=number)
    if not rows:
        raise Http404
    stand_ins = evidence.stand_ins(season, table__round__number=number)
    explained = evidence.explained_rounds(rows, stand_ins)[0]
    return {"season": season, "round": explained, "begun": begun}


@require_safe
def round_page(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    season = season_or_404(pk)
    found = season.tables.filter(round__number=number)
    numbers = found.order_by("number").values_list("number", flat=True)
    rows = Paginator(list(numbers), _PAGE).get_page(request.GET.get("page"))
    shown = Q(table__number__in=list(rows)) | (Q() if rows.has_next() else Q(table=None))
    context = _round_context(season, number, shown) | {"rows": rows}
    return page(request, "web/seasons/round.html", context)


@require_safe
def table_page(request: HttpRequest, pk: int, number: int, table: int) -> HttpResponse:
    """One table of a round, with what each of its matches gave each bot."""
    season = season_or_404(pk)
    context = _round_context(season, number, Q(table__number=table))
    found = next((one for one in context["round"]["tables"] if one["number"] == table), None)
    if found is None:
        raise Http404
    played = evidence.table_matches(season, number, table)
    pages = Paginator(played.none() if context["round"]["hidden"] else played, 2 * _PAGE)
    matches = pages.get_page(request.GET.get("page"))
    lines = list(zip(matches, evidence.seat_points(season, matches), strict=True))
    context |= {"table": found, "matches": matches, "lines": lines}
    return page(request, "web/seasons/table.html", context)


@require_safe
def entrant_page(request: HttpRequest, pk: int, bot: int) -> HttpResponse:
    """One row of the standings, explained."""
    season = season_or_404(pk)
    entrant = get_object_or_404(season.entrants, bot=get_object_or_404(Bot, pk=bot))
    if entrant.rank is None:
        return redirect("web:season", pk)
    near = Q(division=entrant.division, rank__range=(entrant.rank - 1, entrant.rank + 1))
    tables, sizes = selectors.division_tables(season, near), selectors.division_sizes(season)
    row = _row_of(bot, chain(*tables.values()))
    if row is None:  # its rank has just changed
        return redirect("web:entrant", pk, bot)
    stand_ins = evidence.stand_ins(season, table__slots__entrant__bot=bot)
    own = Q(entrant=entrant) | Q(table__in=entrant.slots.values("table"))
    stages = evidence.explained_rounds(selectors.drawn_bracket(season, own), stand_ins)
    reasons = order_reasons.in_standings(season, tables)
    before = season.previous and _row_of(bot, selectors.standing_rows(season.previous, Q(bot=bot)))
    context = {
        "season": season,
        "about": season.config,
        "row": row,
        "seed": entrant.seed,
        "sizes": sizes,
        "field": sizes[row["division"]],
        "before": before,
        "reasons": [one for one in reasons if _row_of(bot, (one.above, one.below))],
        "leaving": row["status"] != EntryStatus.ENTERED and evidence.leaving_of(season, row["bot"]),
        "by_place": [
            (count, worth, count * worth)
            for count, worth in zip(row["places"], season.config.place_points, strict=True)
        ],
        "league": evidence.league_rounds_of(season, bot),
        "stand_ins": [one for one in stand_ins if not one.stage],
        "stages": [
            (stage, next((one for one in stage["tables"] if _row_of(bot, one["seats"])), None))
            for stage in stages
            if _row_of(bot, selectors.seats_of(stage))
        ],
    }
    return page(request, "web/seasons/entrant.html", context)


def _row_of(bot: int, rows: Iterable[Json]) -> Json | None:
    return next((row for row in rows if row["bot_id"] == bot), None)


@require_safe
def audit(request: HttpRequest, pk: int) -> HttpResponse:
    season = season_or_404(pk)
    acts = Paginator(selectors.audit_trail(season).reverse(), _PAGE)
    context = {"season": season, "acts": acts.get_page(request.GET.get("page"))}
    return page(request, "web/seasons/audit.html", context)


urlpatterns = [
    path("seasons/", season_list, name="seasons"),
    path("seasons/<int:pk>/", season_page, name="season"),
    path("seasons/<int:pk>/rounds/<int:number>/", round_page, name="round"),
    path(
        "seasons/<int:pk>/rounds/<int:number>/tables/<int:table>/", table_page, name="round-table"
    ),
    path("seasons/<int:pk>/bots/<int:bot>/", entrant_page, name="entrant"),
    path("seasons/<int:pk>/audit/", audit, name="audit"),
]
