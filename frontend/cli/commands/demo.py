"""`arena demo`: from nothing to standings and a running site."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tile_arena.frontend.cli.commands.standings import show_ladder
from tile_arena.frontend.cli.output import (
    AsJson,
    Stop,
    progress,
    say,
    show_json,
)
from tile_arena.frontend.cli.signals import boot_service

if TYPE_CHECKING:
    from socket import socket

_HOST = "127.0.0.1"
_PORT = 8000


def demo(
    leave: Annotated[bool, typer.Option("--exit", help="End after the standings.")] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"By default {_PORT}, if that is free.")
    ] = None,
    seconds: Annotated[
        int, typer.Option(min=0, max=3600, help="About how long the league plays.")
    ] = 15,
    as_json: AsJson = False,
) -> None:
    """Play a short league of the house bots in each game, then serve it."""
    boot_service()
    from tile_arena.arena.ratings.selectors import standing_rows
    from tile_arena.engine.games import all_games
    from tile_arena.frontend.cli import serving
    from tile_arena.workers.runner.demo import play_demo_league
    from tile_arena.workers.runner.processes import default_workers

    # Taken first, so that a busy port is not found out only after the league.
    listener = None if leave else _listen(port)
    games = all_games()
    say(f"The house bots play {' and '.join(g.title for g in games)} for about {seconds} s.")
    matches = play_demo_league(seconds, lambda: progress("Seconds", seconds))
    say(f"{matches} matches played.")
    standings = {game.name: standing_rows(game.name) for game in games}
    if as_json:
        show_json({"standings": standings})
    else:
        for game in games:
            show_ladder(game.title, standings[game.name])
    if listener:
        with listener:
            serving.say_workers(default_workers())
            _say_what_next(serving.address_of(listener))
            serving.serve_until_stopped(listener, default_workers())


def _listen(port: int | None) -> "socket":
    from tile_arena.frontend.cli.serving import listen

    try:
        return listen(_HOST, _PORT if port is None else port)
    except Stop:
        if port is not None:
            raise
        return listen(_HOST, 0)


def _say_what_next(address: str) -> None:
    say(
        f"\nTo enter a bot of your own, in another terminal:\n"
        f"  {sys.argv[0]} user add NAME    (prints a password for the site, and a token)\n"
        f"  {sys.argv[0]} login {address}\n"
        f"  {sys.argv[0]} new riichi my-bot\n"
        f"  {sys.argv[0]} upload riichi my-bot\n"
        f"\nServing at {address} (Ctrl-C stops it)"
    )
