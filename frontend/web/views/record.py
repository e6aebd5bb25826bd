"""A visitor's own record, and the replay and log of each match in it."""

from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from tile_arena.arena.core.errors import Conflict, Missing
from tile_arena.arena.history import selectors, services
from tile_arena.arena.history.models import PlayedSeat
from tile_arena.arena.history.reviews import reviews_of
from tile_arena.arena.tables.keeping import keep_finished
from tile_arena.arena.tables.models import LiveTable
from tile_arena.arena.tables.services import people_of
from tile_arena.engine.errors import BadRecord
from tile_arena.engine.games import get_game
from tile_arena.engine.records import gzipped
from tile_arena.frontend.web import replays
from tile_arena.frontend.web.kept_matches import player_label, replay_of_seat, seat_names
from tile_arena.frontend.web.live.visitors import holder_of
from tile_arena.frontend.web.pages import int_param, refusal
from tile_arena.frontend.web.views.replay import VIEWER

_PAGE = 20
_FILES = 10


@require_safe
@never_cache
def record(request: HttpRequest) -> HttpResponse:
    holder = holder_of(request)
    services.adopt(holder)  # such as those from before seats had accounts
    categories = selectors.categories_of(holder)
    asked = request.GET.get("game"), "partners" in request.GET
    files = reviews_of(holder).filter(match=None).only("key", "file_name", "created_at")
    context: dict[str, Any] = {
        "categories": sorted(categories),
        "files": files.order_by("-pk")[:_FILES],
        "most": settings.ARENA_KEEP_MATCHES,
        "played": sum(each.matches for each in categories),
    }
    if categories:
        shown = next((each for each in categories if each[:2] == asked), categories[0])
        seats = selectors.seats_of(holder).filter(
            match__game=shown.game, match__partners=shown.partners
        )
        listed = seats.select_related("match").defer("match__log").prefetch_related("match__seats")
        rows = Paginator(listed, _PAGE).get_page(request.GET.get("page"))
        context |= {"shown": shown, "rows": rows, "matches": [(s, _result(s)) for s in rows]}
        if rows.number == 1 and (counted := seats.filter(counts=True)).exists():
            summary = selectors.summarise(get_game(shown.game), counted, shown.partners)
            opponents = [(player_label(met.kind, met.name), met) for met in summary.opponents]
            context |= {"statistics": summary, "opponents": opponents}
    return render(request, "web/record/page.html", context)


def _result(own: PlayedSeat) -> list[tuple[str, PlayedSeat, int]]:
    """Each seat with its name and the score that placed it, which for partners is their sum."""
    seats = list(own.match.seats.all())
    scores = [s.score + own.match.partners * seats[s.seat - 2].score for s in seats]
    named = zip(seat_names(seats, own.seat), seats, scores, strict=True)
    return sorted(named, key=lambda row: row[1].place)


def own_seat(request: HttpRequest, key: str) -> PlayedSeat:
    """Only those who sat at a match may open it. To anybody else it does not exist."""
    holder = holder_of(request)
    seats = selectors.seats_of(holder).filter(match__key=key)
    seats = seats.select_related("match").prefetch_related("match__seats")
    if seat := seats.first():
        return seat
    tables = LiveTable.objects.filter(key=key, people__in=people_of(holder))
    if tables.filter(over=False).exists():
        raise Conflict(_("The log shows every tile, so it is there only once the match is over."))
    keep_finished(tables)
    if seat := seats.first():
        return seat
    raise Missing(_("This match is not in your record. If you played it with an account, sign in."))


def match_offer(key: str, seat: int) -> dict[str, Any]:
    return {"address": reverse("web:review-match", args=[key]), "seat": seat}


@require_safe
@never_cache
def log(request: HttpRequest, key: str) -> HttpResponse:
    match = own_seat(request, key).match
    name = f"{match.game}-{match.finished_at:%Y-%m-%d-%H%M}.json.gz"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    packed = gzipped(selectors.log_of(match).encode(), 4)
    return HttpResponse(packed, "application/gzip", headers=headers)


@require_safe
@never_cache
@gzip_page
def replay(request: HttpRequest, key: str) -> HttpResponse:
    own = own_seat(request, key)
    try:
        shown = replay_of_seat(own, int_param(request.GET, "hand") or 1)
    except BadRecord as error:
        return refusal(request, replays.cannot_replay(error), 409)
    context = replays.viewer_context(get_game(own.match.game), shown) | {
        "file_name": _("Your match"),
        "kept": own.match,
        "start": f"#hand=1&seat={own.seat}",
        "offer": match_offer(key, own.seat),
    }
    return render(request, VIEWER, context)


urlpatterns = [
    path("record/", record, name="record"),
    path("tables/<slug:key>/log/", log, name="table-log"),
    path("tables/<slug:key>/replay/", replay, name="table-replay"),
]
