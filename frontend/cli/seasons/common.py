"""Finding a season or a bot in the arena, and reporting a change."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from tile_arena.arena.core.errors import Missing
from tile_arena.frontend.cli.local_arena import opened_arena
from tile_arena.frontend.cli.output import say, show, show_json

if TYPE_CHECKING:
    from tile_arena.arena.bots.models import Bot
    from tile_arena.arena.competitions.models import Season

Name = Annotated[str, typer.Argument(metavar="NAME", help="The season or bracket.")]


@contextmanager
def opened(name: str) -> Iterator["Season"]:
    with opened_arena():
        from tile_arena.arena.competitions.selectors import find_season

        yield find_season(name)


def reloaded(season: "Season") -> "Season":
    from tile_arena.arena.competitions.selectors import seasons

    return seasons().get(pk=season.pk)


def bot_named(season: "Season", name: str) -> "Bot":
    from tile_arena.arena.bots.models import Bot
    from tile_arena.arena.core.names import find_named

    bots = Bot.objects.filter(game=season.game)
    if bot := find_named(bots, name):
        return bot
    levels = ", ".join(bots.filter(house=True).order_by("id").values_list("name", flat=True))
    raise Missing(f"There is no {season.game} bot named {name!r:.60}. The house bots are {levels}.")


def report(season: "Season", as_json: bool, done: str, *, warn: bool = False) -> None:
    """Ends a command that changed a season."""
    from tile_arena.arena.competitions.selectors import detail

    found = detail(reloaded(season), with_code=True)
    for caution in found["cautions"] if warn else ():
        say(caution)
    if as_json:
        show_json(found)
    else:
        show(done)
