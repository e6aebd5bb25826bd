"""Rate limits for the pages that cost most and need no account, counted in each web process."""

import math
import re
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from rest_framework.throttling import SimpleRateThrottle

from tile_arena.arena.accounts.client_identity import client_address
from tile_arena.arena.accounts.services import hash_secret
from tile_arena.arena.core.errors import Unavailable
from tile_arena.engine.messages import msg
from tile_arena.frontend.web.live.visitors import COOKIE

_OPENS_A_LOG = re.compile(r"POST /matches/open/|\w+ /(tables/[^/]+/replay|reviews/[^/]+|record)/")


class _Throttle(SimpleRateThrottle):
    def __init__(self, key: str, most: int, seconds: int) -> None:
        self.key, self.num_requests, self.duration = key, max(most, 1), seconds
        self.rate = f"{most} in {seconds} s"

    def get_cache_key(self, request: Any, view: Any) -> str | None:
        return self.key


def count_request(request: HttpRequest, key: str, most: int, seconds: int) -> int:
    """Counts it under `key` and gives 0, or else the seconds until there is room for it."""
    throttle = _Throttle(key, most, seconds)
    if throttle.allow_request(request, None):  # type: ignore[arg-type]
        return 0
    return math.ceil(throttle.wait() or seconds)


def seconds_to_wait(request: HttpRequest) -> int:
    """0 if the request may go ahead. It reads no body."""
    rate, asked = settings.ARENA_REQUESTS_A_MINUTE, f"{request.method} {request.path_info}"
    if _OPENS_A_LOG.fullmatch(asked):
        return count_request(request, f"logs/{client_address(request)}", rate // 20, 60)
    if asked.startswith("POST /play/"):
        return count_request(request, f"starts/{client_address(request)}", rate // 10, 60)
    if request.path_info.startswith(("/watch/tables/", "/ws/watch/")):
        # Spectators have no cookie, and must not use up what the players beside them have.
        return count_request(request, f"watching/{client_address(request)}", 4 * rate // 3, 20)
    at_a_table = request.path_info.startswith(("/tables/", "/ws/tables/"))
    return seconds_to_wait_at_a_table(request) if at_a_table else 0


def admit_socket(request: HttpRequest) -> None:
    """Opening a table's socket counts as a request. The page tries again if it is refused."""
    if wait := seconds_to_wait(request):
        raise Unavailable(msg("Too many requests. Try again in {0} s.", wait))


def seconds_to_wait_at_a_table(request: HttpRequest) -> int:
    """For a table's pages, and for each request on its socket."""
    rate, address = settings.ARENA_REQUESTS_A_MINUTE, client_address(request)
    # An invited friend has no cookie yet, and an account's second device only its session's.
    cookie = request.COOKIES.get(COOKIE) or request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    # The browser first, so that one which floods does not use up what its club's address has.
    wait = count_request(request, f"tables/{address}/{hash_secret(cookie)}", rate // 3, 20)
    return wait or count_request(request, f"tables/{address}", 4 * rate // 3, 20)
