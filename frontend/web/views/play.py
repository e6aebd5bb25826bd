"""The lobby, the form that starts a live table, and each game's guide."""

from urllib.parse import parse_qsl, urlencode

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from tile_arena.arena.core.errors import Refused
from tile_arena.arena.tables.models import NAME_LENGTH
from tile_arena.arena.tables.opponents import uploaded_names
from tile_arena.engine.game import Game
from tile_arena.engine.games import FOLDERS
from tile_arena.frontend.web.games.presenter import live_games, presenter_of
from tile_arena.frontend.web.live import visitors
from tile_arena.frontend.web.live.characters import avatar_url, characters
from tile_arena.frontend.web.live.start_form import CLAIM_SECONDS, StartForm
from tile_arena.frontend.web.pages import game_or_404
from tile_arena.frontend.web.translation import translated


def _live_game(name: str) -> Game:
    if (game := game_or_404(name)) not in live_games():
        raise Http404
    return game


def _last_values(sent: QueryDict) -> dict[str, str]:
    """A switch follows a hidden field that says `false`."""
    return {name: values[-1] for name, values in sent.lists()}


@require_safe
@never_cache
def lobby(request: HttpRequest) -> HttpResponse:
    return render(request, "web/play/lobby.html")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def start(request: HttpRequest, name: str) -> HttpResponse:
    """A post with no `rules` in it, such as "Play now", takes what was chosen last time."""
    game, form_cookie = _live_game(name), f"play-{name}"
    remembered = dict(parse_qsl(request.COOKIES.get(form_cookie, "")))
    if request.method != "POST":
        return _form_page(request, StartForm(game, remembered | _last_values(request.GET)))
    sent = _last_values(request.POST)
    form = StartForm(game, sent if "rules" in sent else remembered | sent)
    holder = visitors.holder_of(request)
    try:
        if "friends" in sent:
            table = form.open_for_friends(holder, sent.get("name", ""))
        else:
            table = form.open_alone(holder)
    except Refused as error:
        return _form_page(request, form, error)
    response = visitors.with_cookie(request, redirect("web:table", table.key))
    visitors.set_cookie(response, form_cookie, urlencode(form.values_to_remember()))
    return response


def _form_page(request: HttpRequest, form: StartForm, error: Refused | None = None) -> HttpResponse:
    further, kept = form.further(), form.values_to_remember()
    context = {
        "game": form.game,
        "form": form,
        "setup": form.setup,
        "further": further,
        "altered": any(field.name in kept for field in further),
        "uploaded": uploaded_names(form.game, [seat.opponent for seat in form.seats()]),
        "characters": [(name, each.label, avatar_url(name)) for name, each in characters().items()],
        "name": request.POST.get("name") or visitors.usual_name(request),
        "name_length": NAME_LENGTH,
        "claim_seconds": CLAIM_SECONDS,
        "problem": translated(error) if error else "",
        "faulty": error.field if error else None,
    }
    return render(request, "web/play/start.html", context, status=error.status if error else 200)


@require_safe
def guide(request: HttpRequest, name: str) -> HttpResponse:
    game = _live_game(name)
    context = {"game": game, "words": presenter_of(game).words()}
    return render(request, f"{FOLDERS[name]}/guide.html", context)


urlpatterns = [
    path("play/", lobby, name="lobby"),
    path("play/<slug:name>/", start, name="start"),
    path("play/<slug:name>/guide/", guide, name="guide"),
]
