"""The HTTP client for an arena's API. It turns each failure into an error message."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from tile_arena.engine.game import Json
from tile_arena.frontend.cli.client.logins import Logins, is_this_machine, tidy_address, tidy_token
from tile_arena.frontend.cli.options import refuse_command
from tile_arena.frontend.cli.output import FAILED, WRONG_USAGE, Stop, say

_THROTTLED_TRIES = 5
_LONGEST_WAIT = 120
_POLL_SECONDS = 0.5
_OUTAGE_SECONDS = 60
"""How long a command that waits for a result bears with an arena that is restarting."""
_PAGE = 500


class Unreachable(Stop):
    """The arena gave no answer, or said that it is down."""


class Api:
    def __init__(self, address: str, token: str | None) -> None:
        self.address = address
        self.has_token = bool(token)
        self._http = httpx.Client(
            headers={"Authorization": f"Token {token}"} if token else {},
            # The arena reads a whole upload through before it answers.
            timeout=httpx.Timeout(300, connect=15),
            trust_env=not is_this_machine(address),
        )

    @contextmanager
    def open(self, method: str, route: str, **request: Any) -> Iterator[httpx.Response]:
        """A successful answer, not yet read. Waits where a throttle asks it to."""
        try:
            for tries_left in reversed(range(_THROTTLED_TRIES)):
                with self._http.stream(method, f"{self.address}/api/v1/{route}", **request) as got:
                    if got.is_success:
                        yield got
                        return
                    got.read()
                seconds = _retry_after(got)
                if seconds is None or seconds > _LONGEST_WAIT or not tries_left:
                    raise self._refusal(got)
                say(f"The arena asks for fewer requests. Trying again in {seconds} s.")
                time.sleep(seconds)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = str(error) or type(error).__name__
            raise Unreachable(
                f"cannot reach the arena at {self.address} ({cause}). "
                "Check the address, and that the arena is running."
            ) from None

    def call(self, method: str, route: str, **request: Any) -> Json:
        with self.open(method, route, **request) as answer:
            answer.read()
        if (body := _json_of(answer)) is None:
            raise self._no_arena(answer)
        return body

    def get(self, route: str, **query: Any) -> Json:
        return self.call("GET", route, params=given(query))

    def some(self, route: str, most: int, **query: Any) -> list[Json]:
        """The first results of a list, over as many pages as it takes."""
        found: list[Json] = []
        cursor = None
        while len(found) < most:
            page = self.get(route, **query, cursor=cursor, limit=min(_PAGE, most - len(found)))
            found += page["results"]
            if not page["next"]:
                break
            # Behind a proxy the link may name another host, which must not get the token.
            cursor = httpx.URL(page["next"]).params["cursor"]
        return found

    def watch(self, route: str) -> Iterator[Json]:
        """The route's answer, again and again."""
        answered = time.monotonic()
        while True:
            try:
                found = self.get(route)
            except Unreachable:
                if time.monotonic() - answered > _OUTAGE_SECONDS:
                    raise
            else:
                answered = time.monotonic()
                yield found
            time.sleep(_POLL_SECONDS)

    def say_if_no_worker(self) -> None:
        if not self.get("status/")["workers"]:
            say("No worker is running, so it waits for the arena's operator to start one.")

    def log_text(self, match: int) -> str:
        from tile_arena.engine.records import unpack

        with self.open("GET", f"matches/{match}/log/") as answer:
            return unpack(answer.read())

    def find_bot(self, name: str, game: str | None) -> Json:
        """By name, or else by id."""
        refuse_command(name)
        found: list[Json] = self.get("bots/", name=name, game=game)["results"] if name else []
        if len(found) > 1:
            games = " or ".join(sorted(bot["game"] for bot in found))
            raise Stop(f"more than one game has a bot {name}; add --game {games}", WRONG_USAGE)
        if found:
            return found[0]
        if name.isascii() and name.isdigit():
            return self.get(f"bots/{name}/")
        raise Stop(f"{self.address} has no {f'{game} ' if game else ''}bot {name!r}", WRONG_USAGE)

    def _refusal(self, answer: httpx.Response) -> Stop:
        status, body = answer.status_code, _json_of(answer) or {}
        if answer.is_redirect:
            there = answer.headers.get("Location", "").partition("/api/v1")[0]
            return Stop(f"{self.address} redirects to {there}; log in at the arena's own address")
        if status == 401:
            return Stop(
                f"{self.address} does not accept the token, which may be mistyped or revoked. "
                f"Get a new one, and run `arena login {self.address}`."
            )
        if status == 429:
            seconds = _retry_after(answer)
            return Stop(f"the arena is throttling your requests; try again in {seconds} s")
        if status in (502, 503, 504):
            return Unreachable(str(body.get("detail", f"{self.address} is down (HTTP {status})")))
        if "detail" in body and "code" in body:
            return Stop(str(body["detail"]), WRONG_USAGE if status in (400, 404) else FAILED)
        if status == 413:
            return Stop("the upload is too large for the web server in front of the arena")
        return self._no_arena(answer)

    def _no_arena(self, answer: httpx.Response) -> Stop:
        return Stop(
            f"{self.address} does not answer as an arena does (HTTP {answer.status_code}); "
            "give the address of its home page"
        )


def connect(server: str | None, *, as_user: bool = False) -> Api:
    """To the arena named, or else the last one logged in to."""
    logins = Logins.load()
    if not (server := server or logins.server):
        raise Stop("no arena is chosen; run `arena login URL`, or add --server URL", WRONG_USAGE)
    address = tidy_address(server)
    # ARENA_TOKEN belongs to the usual arena: a look at another's standings must not hand it over.
    usual = os.environ.get("ARENA_SERVER") or logins.server
    meant = tidy_address(usual) == address if usual else as_user
    token = (os.environ.get("ARENA_TOKEN") if meant else None) or logins.tokens.get(address)
    if as_user and not token:
        raise Stop(f"this needs your token; run `arena login {address}`", WRONG_USAGE)
    return Api(address, tidy_token(token) if token else None)


def given(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _json_of(answer: httpx.Response) -> Json | None:
    try:
        body = answer.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def _retry_after(answer: httpx.Response) -> int | None:
    """For a throttled request, the seconds to wait. A proxy may not say."""
    if answer.status_code != 429:
        return None
    seconds = answer.headers.get("Retry-After", "")
    return max(1, int(seconds)) if seconds.isdecimal() else 5
