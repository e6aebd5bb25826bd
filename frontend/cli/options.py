"""Arguments that several commands share."""

import os
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from tile_arena.frontend.cli.output import WRONG_USAGE, Stop
from tile_arena.workers.local import COMMAND

_GAMES = "riichi or okey101."

GameName = Annotated[str, typer.Argument(metavar="GAME", help=_GAMES)]
Game = Annotated[str | None, typer.Option("--game", metavar="GAME", help=_GAMES)]
Record = Annotated[str, typer.Argument(metavar="FILE", help="A record, or - for standard input.")]
Preset = Annotated[
    str | None, typer.Option("--rules", metavar="PRESET", help="The preset; see `arena rules`.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one rule. May be repeated."),
]


def open_input(file: Path) -> BinaryIO:
    """Opens a file that an argument names. One that cannot be opened is wrong usage."""
    try:
        return file.open("rb")
    except OSError as error:
        raise Stop(f"cannot read {file}: {error.strerror}", WRONG_USAGE) from None


def read_one_record(file: str, out: Path | None) -> str:
    """For a command that will write `out`. Raises `BadRecord`."""
    from tile_arena.bots.record_files import read_record

    if Path(file).is_dir():
        raise Stop(f"{file} is a folder; name one record in it", WRONG_USAGE)
    if out is not None and out.exists() and Path(file).exists() and out.samefile(file):
        raise Stop("the output would replace the record itself; name another file", WRONG_USAGE)
    return read_record(file)


def refuse_command(bot: object) -> None:
    """For a BOT that the arena would have to run on its own machines."""
    if str(bot).startswith(COMMAND) and not os.path.lexists(str(bot)):
        raise Stop(
            "an arena does not run your commands; upload the bot's files, or run the command "
            "yourself as a remote bot, with `arena connect`",
            WRONG_USAGE,
        )


def overrides(settings: list[str] | None) -> dict[str, object]:
    """The `--set` arguments by name; the game's rule book judges the values."""
    found: dict[str, object] = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise Stop(f"--set takes KEY=VALUE, not {setting!r}", WRONG_USAGE)
        found[name] = value
    return found
