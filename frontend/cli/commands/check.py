"""`arena check`: the trial that an upload gets, on this machine."""

from typing import TYPE_CHECKING, Annotated

import typer

from tile_arena.frontend.cli import local
from tile_arena.frontend.cli.options import GameName, Preset, Settings, overrides
from tile_arena.frontend.cli.output import FAILED, AsJson, say, show, show_json
from tile_arena.frontend.cli.packing import PackingReport
from tile_arena.workers.local import COMMAND

if TYPE_CHECKING:
    from tile_arena.arena.core.contract import Trial


def check(
    game: GameName,
    bot: Annotated[str, typer.Argument(metavar="BOT", help=local.BOT_HELP)],
    preset: Preset = None,
    settings: Settings = None,
    start_seconds: local.StartSeconds = None,
    move_seconds: local.MoveSeconds = None,
    match_seconds: local.MatchSeconds = None,
    no_sandbox: local.NoSandbox = False,
    as_json: AsJson = False,
) -> None:
    """Build a bot and play one match with it, as the server does before accepting an upload."""
    from tile_arena.arena.core.system import is_linux
    from tile_arena.bots.packaging.requirements import release_of
    from tile_arena.workers.local.check import check_bot

    report = PackingReport(bot)
    trial, sandboxed = check_bot(
        game,
        bot,
        preset=preset,
        options=overrides(settings),
        limits=local.limits_of(start_seconds, move_seconds, match_seconds),
        sandboxed=not no_sandbox,
        reporter=local.reporter()._replace(files=lambda _, selection: report(selection)),
    )
    releases = [release_of(pin) for pin in trial.packages]
    if releases and not as_json:
        say(f"Its packages: {', '.join(releases)}")
    if as_json:
        verdict = {"ok": not trial.problems, "problems": trial.problems, **report.fields}
        verdict["packages"] = releases
        show_json({**verdict, "sandboxed": sandboxed, "build_output": trial.build_output})
    elif trial.problems:
        as_upload = is_linux() and not (no_sandbox or bot.startswith(COMMAND))
        outcome = "would be rejected" if as_upload else "failed"
        show("\n\n".join([f"{bot} {outcome}.", *trial.problems]))
    else:
        _show_pass(bot, trial)
    if trial.problems:
        raise typer.Exit(FAILED)


def _show_pass(bot: str, trial: "Trial") -> None:
    seat = trial.seat
    assert seat
    if output := trial.build_output.rstrip():
        say(f"The build printed:\n{output}")
    if said := seat.stderr.splitlines():
        say("\n".join(["Its standard error ended:", *(f"  {line:.300}" for line in said[-10:])]))
    slowest = f", the slowest in {max(seat.move_ms):.1f} ms" if seat.move_ms else ""
    show(
        f"{bot} passed: {seat.decisions} decisions with no fault{slowest}, "
        f"and {seat.cpu_seconds:.2f} s of CPU time in all."
    )
