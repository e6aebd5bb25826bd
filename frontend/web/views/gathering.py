"""A friends' table before its match: the page that its link opens, its forms and its socket."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from tile_arena.arena.api.page_sockets import PageSocket, socket_path
from tile_arena.arena.core import news
from tile_arena.arena.core.errors import Refused
from tile_arena.arena.tables import gathering, pacing, services
from tile_arena.arena.tables.models import NAME_LENGTH, LiveTable
from tile_arena.engine.game import SEATS, Json
from tile_arena.frontend.web.live import visitors
from tile_arena.frontend.web.live.characters import seat_profiles
from tile_arena.frontend.web.live.start_form import StartForm
from tile_arena.frontend.web.pages import int_param, site_url
from tile_arena.frontend.web.throttles import admit_socket
from tile_arena.frontend.web.translation import translated


def _friends_table(key: str) -> LiveTable:
    if table := services.friends_table(key):
        return table
    raise services.closed_table()


def gathering_page(
    request: HttpRequest, table: LiveTable, error: Refused | None = None
) -> HttpResponse:
    people = {person.place: person for person in table.people.all()}
    own, host = visitors.own_seats(request).filter(table=table).first(), table.people.first()
    stranger = "late" if len(people) == SEATS else "invited"
    context = {
        "table": table,
        "own": own,
        "host": host,
        "may_start": own and gathering.may_start(own),
        "role": stranger if own is None else "host" if own == host else "guest",
        "seats": [(people.get(n), one) for n, one in enumerate(seat_profiles(table.players))],
        "link": site_url(request) + reverse("web:table", args=[table.key]),
        "name": request.POST.get("name") or visitors.usual_name(request),
        "name_length": NAME_LENGTH,
        "rules": StartForm.from_table(table).summary(),
        "problem": translated(error) if error else "",
    }
    status = error.status if error else 200
    response = render(request, "web/play/gathering.html", context, status=status)
    # Now and not at joining, or a double click would take two seats with two cookies.
    return visitors.with_cookie(request, response)


@require_POST
def join(request: HttpRequest, key: str) -> HttpResponse:
    name, place = request.POST.get("name", ""), int_param(request.POST, "place")
    try:
        gathering.join(_friends_table(key).key, visitors.holder_of(request), name, place)
    except Refused as error:
        if (table := _friends_table(key)).started:
            raise
        return gathering_page(request, table, error)
    return visitors.with_cookie(request, redirect("web:table", key))


@require_POST
def remove(request: HttpRequest, key: str) -> HttpResponse:
    gathering.remove(visitors.own_seat(request, key), int_param(request.POST, "person") or 0)
    return redirect("web:table", key)


@require_POST
def start(request: HttpRequest, key: str) -> HttpResponse:
    gathering.start(visitors.own_seat(request, key))
    return redirect("web:table", key)


@require_POST
def rematch(request: HttpRequest, key: str) -> HttpResponse:
    table = gathering.rematch(visitors.own_seat(request, key), visitors.holder_of(request))
    return redirect("web:table", table.key)


async def follow(socket: PageSocket, key: str) -> None:
    """It ends at the start, after which a revision would count hidden moves."""

    def look() -> Json:
        if (table := _friends_table(key)).started:
            return {"started": True}
        may_start = gathering.note_waiting(table, visitors.holder_of(socket.request))
        return {"revision": table.revision, "mayStart": may_start}

    async def push() -> None:
        table, told = await socket.run(_friends_table, key), None
        with news.changes(table.topic) as changed:
            while "started" not in (now := await socket.run(look)):
                if now != told:
                    await socket.send(told := now)
                await news.wait(changed, pacing.BEAT.total_seconds())
        await socket.send(now)

    admit_socket(socket.request)
    await socket.push_only(push())


urlpatterns = [
    path("tables/<slug:key>/join/", join, name="table-join"),
    path("tables/<slug:key>/remove/", remove, name="table-remove"),
    path("tables/<slug:key>/start/", start, name="table-start"),
    path("tables/<slug:key>/rematch/", rematch, name="table-rematch"),
]
socketpatterns = [socket_path("ws/tables/<slug:key>/gathering", follow)]
