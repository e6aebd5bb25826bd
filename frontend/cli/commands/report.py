"""`arena report`: what only a bot's owner sees of a match."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tile_arena.frontend.cli.client.options import Server
from tile_arena.frontend.cli.output import AsJson, show, show_json

if TYPE_CHECKING:
    from tile_arena.frontend.cli.client.api import Api

_SLOWEST = 3
_TRIMMED = (
    "This report did not fit in a storage quota. Its standard error and move times were not kept, "
    "and of any faults only a summary of the first and the last."
)


def report(
    match: Annotated[int, typer.Argument(min=1, help="An id from `arena matches`.")],
    times: Annotated[bool, typer.Option("--times", help="List every decision's time.")] = False,
    server: Server = None,
    as_json: AsJson = False,
) -> None:
    """Show your bot's standard error, move times and faults in a match on an arena."""
    from tile_arena.frontend.cli.client.api import connect

    api = connect(server, as_user=True)
    seats = api.get(f"matches/{match}/reports/")["results"]
    if any(seat["faults"] for seat in seats):
        _number_faults(api, match, seats)
    if as_json:
        show_json({"match": match, "seats": seats})
        return
    for seat in seats:
        remote = seat["remote"]
        cpu = "Times include the network" if remote else f"CPU time: {seat['cpu_seconds']:.2f} s"
        name = f"{seat['bot']} v{seat['version']}"
        show(
            f"{name} in seat {seat['seat']} of match {match}. Decisions: "
            f"{seat['decisions']}. {cpu}. Faults: {seat['fault_count']}."
        )
        if seat["expired"]:
            show("Its standard error, move times and faults' details have expired.\n")
            continue
        if seat["start_ms"]:
            show(f"Its start took {seat['start_ms']:.1f} ms.")
        _show_times(seat["move_ms"], times)
        for fault in seat["faults"]:
            _show_fault(fault)
        if seat["trimmed"]:
            show(f"\n{_TRIMMED}\n")
        elif said := seat["stderr"].rstrip():
            show(f"\nStandard error:\n{said}\n")
        elif not remote:
            show("\nIt wrote nothing to standard error.\n")
    show(f"To put the same requests to your own copy: arena replay {match} BOT")


def _number_faults(api: "Api", match: int, seats: list[dict[str, Any]]) -> None:
    """Gives each fault the `move` that the viewer shows, or None once the log has expired."""
    from tile_arena.engine.move_numbers import MoveNumbers
    from tile_arena.engine.records import game_of

    numbers = None
    if not api.get(f"matches/{match}/")["log_expired"]:
        text = api.log_text(match)
        numbers = MoveNumbers(game_of(text), text)
    for seat in seats:
        for fault in seat["faults"]:
            fault["move"] = numbers and numbers.of(seat["seat"], fault["hand"], fault["in_hand"])


def _show_times(move_ms: list[float], each: bool) -> None:
    from statistics import median

    if not move_ms:
        return
    numbered = list(enumerate(move_ms, 1))
    slowest = sorted(numbered, key=lambda one: -one[1])[:_SLOWEST]
    worst = ", ".join(f"{ms:.1f} ms (decision {number})" for number, ms in slowest)
    show(f"Median {median(move_ms):.1f} ms a decision. Slowest: {worst}.")
    if each:
        show("\n".join(f"{number:6} {ms:10.3f} ms" for number, ms in numbered))


def _show_fault(stored: dict[str, Any]) -> None:
    import msgspec

    from tile_arena.arena.core.contract import Fault
    from tile_arena.workers.referee.advice import explain

    move = "" if stored["move"] is None else f"Move {stored['move']}. "
    show(f"\n{move}{explain(msgspec.convert(stored, Fault))}")
