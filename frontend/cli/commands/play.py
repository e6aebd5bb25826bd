"""`arena play`: duplicate matches between four bots, on this machine, with no database."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tile_arena.frontend.cli import local
from tile_arena.frontend.cli.options import GameName, Preset, Settings, overrides
from tile_arena.frontend.cli.output import AsJson, Stop, interval, say, show_json, show_table

if TYPE_CHECKING:
    from tile_arena.workers.local.play import BotTotals


def play(
    game: GameName,
    bots: Annotated[list[str], typer.Argument(metavar="BOT BOT BOT BOT", help=local.BOT_HELP)],
    matches: Annotated[
        int, typer.Option(min=1, max=10**7, metavar="N", help="Multiples of 24 balance the seats.")
    ] = 24,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="The same seed gives the same deals.")
    ] = None,
    preset: Preset = None,
    settings: Settings = None,
    jobs: local.Jobs = None,
    logs: local.Logs = None,
    stderr: Annotated[
        bool, typer.Option("--stderr", help="Show what the bots write to standard error.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Stop at the first fault, show it, and exit with 1.")
    ] = False,
    start_seconds: local.StartSeconds = None,
    move_seconds: local.MoveSeconds = None,
    match_seconds: local.MatchSeconds = None,
    memory_mb: local.MemoryMb = None,
    no_sandbox: local.NoSandbox = False,
    as_json: AsJson = False,
) -> None:
    """Play four bots against each other, each deal from every seat."""
    from tile_arena.engine.games import get_game
    from tile_arena.workers.local.play import play_bots

    result = play_bots(
        game,
        bots,
        matches=matches,
        seed=seed,
        preset=preset,
        options=overrides(settings),
        limits=local.limits_of(start_seconds, move_seconds, match_seconds, memory_mb),
        jobs=jobs,
        sandboxed=not no_sandbox,
        logs=logs,
        stderr=stderr,
        strict=strict,
        reporter=local.reporter(),
    )
    run = {"matches": result.matches, "sandboxed": result.sandboxed, "seed": result.seed}
    if first := result.stopped_by:
        if as_json:
            where = {"match": first.match, "seat": first.seat, "bot": first.bot}
            show_json({**run, "fault": {**where, **asdict(first.fault)}})
        raise Stop(
            f"{first.bot} had a fault in match {first.match}, seat {first.seat}, "
            f"with --seed {result.seed}.\n{textwrap.indent(first.advice, '  ')}"
        )
    for bot in result.bots:
        if bot.faults:
            lost = f"; matches forfeited: {bot.forfeits}" if bot.forfeits else ""
            say(f"{bot.name} had faults: {bot.faults}{lost}. The first of each kind:")
        for advice in bot.advice.values():
            say(textwrap.indent(advice, "  "))
    rows = [_row(bot) for bot in result.bots]
    if as_json:
        show_json({**run, "bots": rows})
    else:
        played = f"{matches:,} match" + ("es" if matches > 1 else "")
        _show(f"{get_game(game).title} ({result.rules.preset}): {played}, seed {result.seed}", rows)


def _row(bot: "BotTotals") -> dict[str, Any]:
    return {
        "name": bot.name,
        **bot.places.to_json(),
        "mean_score": bot.score / len(bot.places),
        "faults": bot.faults,
        "forfeits": bot.forfeits,
        "cpu_seconds": round(bot.cpu_seconds, 4),
    }


def _show(title: str, rows: Sequence[dict[str, Any]]) -> None:
    places = [">Mean place", ">Without luck", ">95% interval"]
    show_table(
        title,
        ["Bot", *places, ">Mean score", ">Faults", ">CPU seconds"],
        [
            (
                row["name"],
                f"{row['mean_place']:.2f}",
                f"{row['adjusted_place']:.2f}",
                interval(row["adjusted_interval"]),
                f"{row['mean_score']:,.0f}",
                row["faults"],
                f"{row['cpu_seconds']:.2f}",
            )
            for row in rows
        ],
    )
