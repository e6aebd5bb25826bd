"""`arena review`: where a bot would have played one seat of a record differently."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from tile_arena.engine.errors import BadRecord
from tile_arena.frontend.cli import local, pages
from tile_arena.frontend.cli.options import Record, read_one_record
from tile_arena.frontend.cli.output import FAILED, AsJson, Stop, say, show, show_json, show_table

if TYPE_CHECKING:
    from tile_arena.engine.game import Json
    from tile_arena.workers.local.review import Review

_SHOWN = 15


def review(
    file: Record,
    seat: Annotated[
        int | None, typer.Option(min=0, max=3, metavar="N", help="0 is the first to move.")
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="The seat that has this name.")
    ] = None,
    bot: Annotated[str, typer.Option("--bot", metavar="BOT", help=local.BOT_HELP)] = "hard",
    out: pages.Out = None,
    view: Annotated[bool, typer.Option("--view", help="Open the review in the browser.")] = False,
    start_seconds: local.StartSeconds = None,
    move_seconds: local.MoveSeconds = None,
    no_sandbox: local.NoSandbox = False,
    as_json: AsJson = False,
) -> None:
    """List where a bot would have played one seat differently, the costliest first.

    Reads every record that `arena verify` does. With --view or -o, the review is also shown in
    the replay viewer, beside each move.
    """
    from tile_arena.workers.local.review import review_record
    from tile_arena.workers.referee.advice import explain

    try:
        text = read_one_record(file, out)
        done = review_record(
            text,
            seat,
            bot,
            player=player,
            limits=local.limits_of(start_seconds, move_seconds, None),
            sandboxed=not no_sandbox,
            reporter=local.reporter(),
        )
    except BadRecord as error:
        raise Stop(f"{file}: {error}") from None
    result = _as_json(done, bot)
    if out or view:
        result["page"] = str(pages.deliver(_page(done, bot, file, text), out, view))
    if as_json:
        show_json(result)
    else:
        _show(done, bot)
    if faults := done.findings.faults:
        say(f"{bot} had faults: {len(faults)}. What it did not answer is left out. The first:")
        say(explain(faults[0]))
        raise typer.Exit(FAILED)


def _as_json(done: "Review", bot: str) -> "Json":
    differences = [
        {
            "hand": one.hand,
            "move": one.move,
            "played": one.played.to_json(),
            "suggested": one.suggested.to_json(),
            "cost": one.opinion.lost("value"),
            "lost_probability": one.opinion.lost("probability"),
            "comment": one.opinion.comment,
        }
        for one in done.differences
    ]
    return {
        "game": done.game.name,
        "seat": done.seat,
        "name": done.names[done.seat],
        "bot": bot,
        "luck": done.luck,
        "decisions": len(done.verdicts),
        "agreed": len(done.verdicts) - len(differences),
        "differences": differences,
        "faults": [asdict(fault) for fault in done.findings.faults],
    }


def _page(done: "Review", bot: str, file: str, text: str) -> str:
    from tile_arena.frontend.web.notes import notes_of_review
    from tile_arena.frontend.web.standalone import page_of_record

    notes = notes_of_review(done.verdicts, done.seat, bot)
    return page_of_record(text, pages.title_of(file), notes, done.seat)


def _show(done: "Review", bot: str) -> None:
    from tile_arena.bots.meta import move_names

    spelled, differences = move_names(done.game).spelled, done.differences
    rows = []
    for one in differences[:_SHOWN]:
        value, probability = map(one.opinion.lost, ("value", "probability"))
        cost = "" if probability is None else f"{probability:.0%}"
        if value is not None:
            cost = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        rows.append((one.hand, one.move, spelled(one.played), spelled(one.suggested), cost))
    if rows:
        title = f"{done.names[done.seat]} in seat {done.seat}, reviewed by {bot}"
        show_table(title, [">Hand", ">Move", "Played", "Suggested", ">Cost"], rows)
    if len(differences) > _SHOWN:
        show(f"These are the first {_SHOWN} of {len(differences)}. --view or --json shows all.")
    asked = len(done.verdicts)
    show(f"{bot} agrees with {asked - len(differences)} of {asked} decisions.")
    lucks = (f"{name} {luck:+.2f}" for name, luck in zip(done.names, done.luck, strict=True))
    show(f"Luck, in places gained: {', '.join(lucks)}.")
