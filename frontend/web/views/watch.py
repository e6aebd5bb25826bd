"""Pages for spectators, and the pieces that they play. All who watch share each piece."""

import gzip
import json
from collections.abc import Callable, Hashable

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from tile_arena.arena.competitions import final
from tile_arena.arena.competitions.models import Season
from tile_arena.engine.game import Json
from tile_arena.frontend.web.pages import game_or_404, int_param, page, refusal
from tile_arena.frontend.web.watch import programme
from tile_arena.frontend.web.watch.final import final_piece
from tile_arena.frontend.web.watch.pieces import LAST_HAND
from tile_arena.frontend.web.watch.shared import shared

_FINISHED_SECONDS = 300
_FINAL_SECONDS = 10
"""A final may be in play, or under correction."""
_MOST_MATCHES = 10**6
_PAGE = 50


def _hand(request: HttpRequest) -> int:
    return min(int_param(request.GET, "hand") or 1, LAST_HAND)


def _send(
    request: HttpRequest, key: Hashable, seconds: float, make: Callable[[], Json]
) -> HttpResponse:
    """The piece is drawn and compressed once for each language."""

    def packed() -> bytes:
        return gzip.compress(json.dumps(make(), separators=(",", ":")).encode(), 6, mtime=0)

    body = shared((key, get_language()), seconds, packed)
    headers = {"Content-Type": "application/json", "Cache-Control": "private, no-cache"}
    headers["Vary"] = "Accept-Encoding"
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(body, headers=headers | {"Content-Encoding": "gzip"})
    return HttpResponse(gzip.decompress(body), headers=headers)


@require_safe
@never_cache
def now_showing(request: HttpRequest) -> HttpResponse:
    return JsonResponse(programme.now_showing(request.GET.get("after", "")))


@require_safe
def recent(request: HttpRequest, pk: int) -> HttpResponse:
    hand = _hand(request)
    key = ("recent", pk, hand)
    return _send(request, key, _FINISHED_SECONDS, lambda: programme.recent_piece(pk, hand))


@require_safe
def exhibition(request: HttpRequest, game: str, number: int) -> HttpResponse:
    if number >= programme.EXHIBITIONS:
        raise Http404
    which = (game_or_404(game).name, number, _hand(request))
    return _send(request, which, _FINISHED_SECONDS, lambda: programme.exhibition_piece(*which))


@require_safe
def live(request: HttpRequest, number: int) -> HttpResponse:
    air, hand = programme.on_air(), _hand(request)
    if air and number in air.stored:
        return recent(request, air.stored[number])
    showing = air.showing if air and air.showing and air.showing.number == number else None
    if showing and hand <= showing.deals:
        key = ("live", number, hand, hand == showing.deals and len(showing.log))
        return _send(request, key, _FINISHED_SECONDS, lambda: programme.live_piece(showing, hand))
    # Another web process may have heard from the lobby later than this one.
    ahead = showing or (air and number > air.latest)
    return JsonResponse({"again": f"{request.path}?hand={hand}"} if ahead else {})


@require_safe
def finals(request: HttpRequest) -> HttpResponse:
    seasons = Paginator(final.seasons_with_finals(), _PAGE).get_page(request.GET.get("page"))
    return page(request, "web/watch/finals.html", {"seasons": seasons})


@require_safe
def final_page(request: HttpRequest, pk: int) -> HttpResponse:
    """The same page before, during and after the final."""
    season = get_object_or_404(Season, pk=pk)
    if not season.config.has_knockout:
        return refusal(request, _("This season has no play-off, and so no final."), 404)
    first = reverse("web:final-piece", args=[pk, int_param(request.GET, "match") or 1])
    context = {"season": season, "first": f"{first}?hand={_hand(request)}"}
    return page(request, "web/watch/final.html", context)


@require_safe
def piece_of_final(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    if not 0 < number < _MOST_MATCHES:
        raise Http404
    hand = _hand(request)

    def make() -> Json:
        return final_piece(get_object_or_404(Season, pk=pk), number, hand)

    return _send(request, ("final", pk, number, hand), _FINAL_SECONDS, make)


urlpatterns = [
    path("watch/now/", now_showing, name="watch-now"),
    path("watch/live/<int:number>/", live, name="watch-live"),
    path("watch/matches/<int:pk>/", recent, name="watch-match"),
    path("watch/house/<str:game>/<int:number>/", exhibition, name="watch-house"),
    path("finals/", finals, name="finals"),
    path("finals/<int:pk>/", final_page, name="final"),
    path("finals/<int:pk>/matches/<int:number>/", piece_of_final, name="final-piece"),
]
