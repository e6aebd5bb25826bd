"""Creating a season, changing it, and entering bots."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from tile_arena.frontend.cli.local_arena import opened_arena
from tile_arena.frontend.cli.options import Preset, Settings, open_input, overrides
from tile_arena.frontend.cli.output import (
    FAILED,
    WRONG_USAGE,
    AsJson,
    Stop,
    say,
    show,
    show_json,
    show_table,
)
from tile_arena.frontend.cli.seasons.common import Name, opened, report

NewName = Annotated[str | None, typer.Argument(metavar="NAME", help="Unless the file names it.")]
Deals = Annotated[
    int | None, typer.Option(metavar="N", help="Deals a table, of four matches each.  [default: 6]")
]
Seed = Annotated[int | None, typer.Option(metavar="S", help="Fix every deal and draw.")]
File = Annotated[
    Path | None,
    typer.Option("--file", "-f", metavar="FILE", help="A TOML description; options override it."),
]
Keys = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="KEY=VALUE",
        help="Any key of a description, such as entry=code or limits.move_seconds=1.",
    ),
]


def create(
    kind: str,
    flags: Mapping[str, object],
    file: Path | None,
    keys: list[str] | None,
    settings: list[str] | None,
    as_json: bool,
) -> None:
    with opened_arena():
        from tile_arena.arena.competitions.errors import BadSeasonSettings
        from tile_arena.arena.competitions.fields import key_of
        from tile_arena.arena.competitions.season_settings import parse_settings
        from tile_arena.arena.competitions.services import creating

        given = {key: value for key, value in flags.items() if value is not None}
        try:
            described = _merged({"kind": kind} | _read(file) | given, keys, settings)
            if key_of(described["kind"]) != kind:
                raise BadSeasonSettings({"kind": f'must be "{kind}" for `arena {kind} create`'})
            description = parse_settings(described)
        except BadSeasonSettings as error:
            if file is not None:
                raise Stop(f"in {file}: {error}", FAILED) from None
            raise
        season = creating.create_season(None, description)
        code = f" Its join code is {season.join_code}." if season.join_code else ""
        for caution in description.cautions():
            say(caution)
        report(season, as_json, f"{season} is open for entry.{code}")


def _read(file: Path | None) -> dict[str, Any]:
    from tile_arena.arena.competitions.season_file import SIZE_LIMIT, read_season_file

    if file is None:
        return {}
    with open_input(file) as stream:
        return read_season_file(stream.read(SIZE_LIMIT + 1))


def _merged(
    described: Mapping[str, Any], keys: list[str] | None, settings: list[str] | None
) -> dict[str, Any]:
    """With `--with` and `--set` on top. `limits.memory_mb` changes one key of a table."""
    from tile_arena.arena.competitions.fields import key_of

    merged = dict(described)
    rules = [f"options.{key}={value}" for key, value in overrides(settings).items()]
    for pair in [*(keys or ()), *rules]:
        path, equals, value = pair.partition("=")
        if not equals:
            raise Stop(f"--with takes KEY=VALUE, not {pair!r}", WRONG_USAGE)
        key, dot, inner = key_of(path).partition(".")
        table = merged[key] if isinstance(merged.get(key), dict) else {}
        merged[key] = {key_of(k): v for k, v in table.items()} | {inner: value} if dot else value
    return merged


def change(
    name: Name,
    keys: Keys = None,
    preset: Preset = None,
    settings: Settings = None,
    file: File = None,
    as_json: AsJson = False,
) -> None:
    """Change its description, before it starts."""
    if not (keys or preset or settings or file):
        raise Stop("say what to change, with --with, --rules, --set or --file", WRONG_USAGE)
    with opened(name) as season:
        from tile_arena.arena.competitions.services import creating

        tables = {key: season.settings[key] for key in ("options", "limits")}
        changes = tables | _read(file) | ({"rules": preset} if preset else {})
        change = creating.change_season(None, season, _merged(changes, keys, settings))
        changed, done = change.season, change.outcome
        if changed.join_code not in ("", season.join_code):
            done += f" Its join code is {changed.join_code}."
        report(changed, as_json, done, warn=True)


def enter(
    name: Name,
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT...", help="A house level, an uploaded bot's name, or a path."),
    ],
    division: Annotated[int | None, typer.Option(metavar="N", help="1 is the top.")] = None,
    owner: Annotated[
        str | None, typer.Option(metavar="USER", help="Who owns the bots given by path.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Enter bots. One given by its path is uploaded first, and must pass its trial."""
    with opened(name) as season:
        from tile_arena.arena.competitions import selectors
        from tile_arena.arena.competitions.services import entry
        from tile_arena.frontend.cli.seasons.local_bots import find_or_upload

        entry.require_open(season)
        entry.enter(None, season, find_or_upload(season, bots, owner), division=division)
        rows = selectors.entrant_rows(season)
    if as_json:
        show_json({"entrants": rows})
    else:
        show(
            f"Entered in {season}: {', '.join(r['bot'] for r in rows if r['status'] == 'entered')}"
        )


def preview(name: Name, as_json: AsJson = False) -> None:
    """Show its timetable, and estimate its cost, for the bots that are entered now."""
    with opened(name) as season:
        from tile_arena.arena.competitions.preview import preview

        found = preview(season)
    if as_json:
        show_json(found)
        return
    rows = [
        (
            row["stage"] or row["number"],
            season.config.local_time(datetime.fromisoformat(at)) if at else "after the one before",
            *(row["tables"], row["matches"], round(row["worker_seconds"])),
        )
        for row in found["rounds"]
        for at in [row["starts_at"]]
    ]
    show_table(season.name, ["Round", "Begins", ">Tables", ">Matches", ">Worker seconds"], rows)
    minutes = found["worker_seconds"] / 60
    show(f"{found['matches']:,} matches, about {minutes:,.1f} minutes for one worker.")
    if found["overruns"]:
        say("A round is likely to last longer than the time between rounds.")


def follow(
    name: Name,
    new_name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="By default, the next number.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Open the one that follows. Promotion and relegation are applied."""
    with opened(name) as season:
        from tile_arena.arena.competitions.services import creating

        following = creating.follow_season(None, season, new_name)
        report(following, as_json, f"{following} is open for entry.")


def organiser(
    user: Annotated[str, typer.Argument(metavar="USER")],
    revoke: Annotated[bool, typer.Option("--revoke", help="Take it away.")] = False,
    as_json: AsJson = False,
) -> None:
    """Let a user create seasons and brackets, and manage their own."""
    with opened_arena():
        from tile_arena.arena.competitions.access import set_organiser

        found = set_organiser(user, not revoke)
    if as_json:
        show_json({"user": found.username, "allowed": not revoke})
    elif found.is_staff:
        show(f"{found.username} is staff, and may organise in any case.")
    else:
        show(f"{found.username} may {'no longer' if revoke else 'now'} organise.")
