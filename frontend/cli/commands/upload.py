"""`arena upload`: send a bot, and wait for the verdict of its trial."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tile_arena.frontend.cli.client.options import NoWait, Server
from tile_arena.frontend.cli.options import GameName, refuse_command
from tile_arena.frontend.cli.output import FAILED, WRONG_USAGE, AsJson, Stop, show, show_json
from tile_arena.frontend.cli.packing import PackingReport


def upload(
    game: GameName,
    bot: Annotated[Path, typer.Argument(help="A folder, an archive or a source file.")],
    name: Annotated[
        str | None, typer.Option(help="Its name on the arena; by default the folder's or file's.")
    ] = None,
    description: Annotated[str | None, typer.Option(help="For the bot's page.")] = None,
    no_wait: NoWait = False,
    server: Server = None,
    as_json: AsJson = False,
) -> None:
    """Upload a bot, or a new version of one of yours, and wait for its trial."""
    from tile_arena.bots.packaging.archive import packed
    from tile_arena.bots.packaging.errors import BadBot
    from tile_arena.engine.games import get_game
    from tile_arena.frontend.cli.client import sending
    from tile_arena.frontend.cli.client.api import connect

    game = get_game(game).name
    refuse_command(bot)
    if not (bot.is_dir() or bot.is_file()):
        raise Stop(f"{bot} is not a file or a folder", WRONG_USAGE)
    api = connect(server, as_user=True)
    name = name or sending.name_of(bot)
    existing = sending.own_bot(api, game, name)
    if existing and existing["remote"]:
        raise Stop(f"{existing['name']} is a remote bot; choose another with --name", WRONG_USAGE)
    name = existing["name"] if existing else name
    report = PackingReport(bot)
    try:
        with packed(bot, game, report) as archive:
            version = sending.send(api, game, name, existing, archive, description)
    except BadBot as error:
        version = {"status": "rejected", "problems": [str(error)]}
    else:
        version = version if no_wait else sending.verdict_on(api, version)
    ok = version["status"] != "rejected"
    if as_json:
        show_json({"ok": ok, "name": name, "game": game, **version, **report.fields})
    else:
        show("\n\n".join([_verdict(game, name, version), *version["problems"]]))
    if not ok:
        raise typer.Exit(FAILED)


def _verdict(game: str, name: str, version: dict[str, Any]) -> str:
    if "number" not in version:
        return f"{name} was not sent, since the arena would refuse it."
    outcome = {
        "checking": "waits for its trial.",
        "active": f"passed its trial and is on the ladder. See `arena standings {game}`.",
        "inactive": "passed its trial, but is not the version that plays.",
        "rejected": "was rejected. Any version that was active plays on.",
    }
    return f"{name} version {version['number']} {outcome[version['status']]}"
