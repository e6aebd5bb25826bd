"""`arena challenge`: an unrated set on an arena, against chosen bots."""

from typing import Annotated, Any

import typer

from tile_arena.frontend.cli.client.options import NoWait, Server
from tile_arena.frontend.cli.options import GameName, Preset, Settings, overrides
from tile_arena.frontend.cli.output import (
    WRONG_USAGE,
    AsJson,
    Stop,
    say,
    show,
    show_json,
    show_table,
)


def challenge(
    game: GameName,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="The name of your bot on the arena.")],
    opponents: Annotated[
        list[str],
        typer.Argument(metavar="OPPONENT...", help="One to three, repeated to fill the table."),
    ],
    deals: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Each is four matches; usually 4.")
    ] = None,
    version: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Of your bot; by default the active one.")
    ] = None,
    preset: Preset = None,
    settings: Settings = None,
    no_wait: NoWait = False,
    server: Server = None,
    as_json: AsJson = False,
) -> None:
    """Play an unrated set on an arena against the bots that you name."""
    from tile_arena.engine.games import get_game
    from tile_arena.frontend.cli.client.api import connect, given

    game, options = get_game(game).name, overrides(settings)
    if len(opponents) > 3:
        raise Stop("name one, two or three opponents", WRONG_USAGE)
    api = connect(server, as_user=True)
    own, *others = (api.find_bot(name, game)["id"] for name in (bot, *opponents))
    wishes = given({"deals": deals, "version": version, "preset": preset, "options": options})
    played = api.call("POST", "challenges/", json={"bot": own, "opponents": others, **wishes})
    say(f"Set {played['id']} is queued: {4 * played['deals']} matches.")
    if not no_wait:
        api.say_if_no_worker()
        states = api.watch(f"sets/{played['id']}/")
        played = next(one for one in states if one["state"] not in ("queued", "running"))
        if played["state"] != "done":
            raise Stop(f"set {played['id']} was {played['state']} before it ended")
    if as_json:
        show_json(played)
        return
    if not no_wait:
        columns = ["Bot", ">Version", ">Mean place", ">1st", ">2nd", ">3rd", ">4th", ">Faults"]
        show_table(f"Set {played['id']}", columns, map(_cells, played["entries"]))
    show(f"Its matches: arena matches --set {played['id']}")


def _cells(entry: dict[str, Any]) -> list[object]:
    total = sum(place * times for place, times in enumerate(entry["places"], 1))
    mean = f"{total / entry['matches']:.2f}"
    return [entry["bot"], entry["version"], mean, *entry["places"], entry["faults"]]
