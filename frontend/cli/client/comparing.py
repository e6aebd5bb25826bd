"""Starts an A/B test on an arena, and waits for its verdict."""

import os

from tile_arena.engine.game import Json
from tile_arena.engine.games import get_game
from tile_arena.frontend.cli.client.api import Api, connect
from tile_arena.frontend.cli.output import WRONG_USAGE, Stop, progress, say


def compare_on_server(
    server: str | None, game: str, new: str, old: str, gap: float, max_matches: int, *, wait: bool
) -> Json:
    """The test, as the API gives it. Each bot is NAME for its active version, or NAME@NUMBER."""
    game = get_game(game).name
    api = connect(server or os.environ.get("ARENA_SERVER"), as_user=True)
    versions = {"new": _version_id(api, new, game), "old": _version_id(api, old, game)}
    # As text, a gap such as nan reaches the arena, which says what is wrong with it.
    wishes = {"gap": str(gap), "max_matches": max_matches}
    test = api.call("POST", "comparisons/", json={**versions, **wishes})
    route = f"comparisons/{test['id']}/"
    say(f"Test {test['id']} has started, and goes on without this command: /api/v1/{route}")
    if not wait:
        return test
    api.say_if_no_worker()
    with progress("Playing", max_matches) as advance:
        for latest in api.watch(route):
            advance(latest["matches"] - test["matches"])
            test = latest
            if test["state"] != "running":
                break
    if test["state"] == "failed":
        raise Stop(f"the arena could not play a set of test {test['id']}")
    if test["state"] == "cancelled":
        raise Stop(f"test {test['id']} was cancelled after {test['matches']} matches")
    return test


def _version_id(api: Api, given: str, game: str) -> int:
    name, numbered, number = given.partition("@")
    bot = api.find_bot(name, game)
    key, wanted = ("number", number.lower().removeprefix("v")) if numbered else ("status", "active")
    for version in bot["versions"]:
        if str(version[key]) == wanted:
            return int(version["id"])
    lacking = f"version {number!r}" if numbered else f"active version; name one, as {name}@1"
    raise Stop(f"{bot['name']} has no {lacking}", WRONG_USAGE)
