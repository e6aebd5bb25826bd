"""A spectator's page for a friends' table, its pieces, and the socket that says there are more."""

import asyncio

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path, reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from tile_arena.arena.api.page_sockets import PageSocket, socket_path
from tile_arena.arena.core import news
from tile_arena.arena.tables.services import friends_table
from tile_arena.frontend.web.pages import int_param, page
from tile_arena.frontend.web.throttles import admit_socket
from tile_arena.frontend.web.watch.pieces import LAST_HAND
from tile_arena.frontend.web.watch.table import table_piece

_BETWEEN_LOOKS = 0.5
_LONGEST_WAIT = 5


@require_safe
def watch_table(request: HttpRequest, key: str) -> HttpResponse:
    if friends_table(key) is None:
        raise Http404
    context = {"first": reverse("web:table-piece", args=[key]), "news": f"/ws/watch/{key}/"}
    return page(request, "web/watch/table.html", context)


@require_safe
@never_cache
@gzip_page
def piece(request: HttpRequest, key: str) -> HttpResponse:
    found = table_piece(key, int_param(request.GET, "hand") or LAST_HAND)
    return JsonResponse(found, json_dumps_params={"separators": (",", ":")})


async def tell_of_news(socket: PageSocket, key: str) -> None:
    """The table's own news also comes for a pass, so only a change in the piece is told."""

    async def push(topic: str) -> None:
        told = None
        with news.changes(topic) as changed:
            while True:
                latest = await socket.run(table_piece, key, LAST_HAND)
                if latest != told:
                    await socket.send({"news": True})
                if "again" not in (told := latest):
                    return
                await asyncio.sleep(_BETWEEN_LOOKS)
                await news.wait(changed, _LONGEST_WAIT)

    admit_socket(socket.request)
    if table := await socket.run(friends_table, key):
        await socket.push_only(push(table.topic))
    else:
        await socket.send({"news": True})


urlpatterns = [
    path("watch/tables/<slug:key>/", watch_table, name="watch-table"),
    path("watch/tables/<slug:key>/hand/", piece, name="table-piece"),
]
socketpatterns = [socket_path("ws/watch/<slug:key>/", tell_of_news)]
