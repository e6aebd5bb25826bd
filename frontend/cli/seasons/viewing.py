"""Tables, rounds, brackets and the audit trail, for a terminal."""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tile_arena.frontend.cli.local_arena import opened_arena
from tile_arena.frontend.cli.output import (
    WRONG_USAGE,
    AsJson,
    Stop,
    interval,
    say,
    show,
    show_json,
    show_table,
)
from tile_arena.frontend.cli.seasons.common import Name, opened

if TYPE_CHECKING:
    from tile_arena.arena.competitions.models import Season

Row = dict[str, Any]
_OF_AN_ACT = ("action", "subject", "reason")


def list_all(kind: str, as_json: bool) -> None:
    with opened_arena():
        from tile_arena.arena.competitions import selectors

        found = selectors.seasons().filter(kind=kind).order_by("-id")
        rows = [selectors.summary(season) for season in found]
    if as_json:
        show_json({f"{kind}s": rows})
    elif rows:
        keys = ("name", "game", "state", "entrants", "champion")
        cells = [["" if row[key] is None else row[key] for key in keys] for row in rows]
        show_table(f"{kind.title()}s", ["Name", "Game", "State", ">Entrants", "Champion"], cells)
    else:
        say(f"There is no {kind} yet; `arena {kind} create` makes one.")


def show_one(name: Name, as_json: AsJson = False) -> None:
    """Show its state, its entrants or table, and its bracket."""
    with opened(name) as season:
        from tile_arena.arena.competitions import selectors

        found = selectors.detail(season, with_code=True)
        entrants = selectors.entrant_rows(season)
        if as_json:
            found |= {"field": entrants, "standings": selectors.standing_rows(season)}
            show_json(found | {"bracket": selectors.drawn_bracket(season)})
            return
        show(f"{status_line(season, found['progress'])} ({season.game}, {season.rules['preset']})")
        if season.join_code:
            show(f"Join code: {season.join_code}")
        if parked := found["progress"]["parked_sets"]:
            show(f"Parked sets: {parked}")
        for caution in found["cautions"]:
            say(caution)
        if season.phase == "entering":
            rows = [(row["bot"], row["owner"] or "house", row["status"]) for row in entrants]
            show_table("Entrants", ["Bot", "Owner", "Status"], rows)
        else:
            show_result(season)


def status_line(season: "Season", progress: Row) -> str:
    when = "%Y-%m-%d %H:%M:%S UTC"
    if season.ended_at or season.paused:
        return f"{season} is {season.state}"
    if season.phase == "entering":
        until = f" until {season.closes_at:{when}}" if season.closes_at else ""
        return f"{season} takes entries{until}"
    if season.due_at:
        return f"{season}: round {progress['round'] + 1} begins at {season.due_at:{when}}"
    stage = f", {progress['stage']}" if progress["stage"] else ""
    return f"{season}: round {progress['round']} of {progress['rounds']}{stage}"


def show_result(season: "Season") -> None:
    from tile_arena.arena.competitions import selectors

    if season.kind == "season":
        _show_tables(season)
    for stage in selectors.drawn_bracket(season):
        if stage["opened_at"]:
            _show_round(stage)
    if season.champion:
        show(f"Champion: {season.champion}")


def standings(
    name: Name,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    semicolons: Annotated[
        bool,
        typer.Option(
            "--semicolons",
            help="Print CSV with semicolons and decimal commas, for Excel under Turkish settings.",
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print the table, or export it."""
    as_csv = as_csv or semicolons
    if as_csv and as_json:
        raise Stop("give --csv or --json, not both", WRONG_USAGE)
    with opened(name) as season:
        from tile_arena.arena.competitions import export, selectors

        rows = selectors.standing_rows(season)
        if as_json:
            show_json({"standings": rows, "champion": season.champion and str(season.champion)})
        elif as_csv:
            separator = "semicolon" if semicolons else "comma"
            sys.stdout.buffer.write(export.standings_csv(season, separator))
        elif rows:
            _show_tables(season)
        else:
            say(f"{season} has no table until entry closes.")


def _show_tables(season: "Season") -> None:
    from tile_arena.arena.competitions import selectors

    tables = selectors.division_tables(season)
    columns = [">Rank", "Bot", ">Version", ">Matches", ">Points", ">A match", ">Expected place"]
    for division, rows in tables.items():
        title = f"{season}, division {division}" if len(tables) > 1 else season.name
        show_table(title, [*columns, "95% interval", ""], map(_line, rows))


def _line(row: Row) -> list[object]:
    notes = [row["status"] if row["status"] != "entered" else "", row["zone"]]
    notes += ["remote" * row["remote"], "play-off" * row["playoff"]]
    notes += ["champion" if row["champion"] else row["stage"]]
    notes += [row["tie_break"] and f"tie: {row['tie_break']}"]
    fitted = [f"{row['expected_place']:.2f}", interval(row["interval"])]
    return [
        *(row[key] for key in ("rank", "bot", "version", "matches")),
        f"{row['points']:+.1f}",
        f"{row['points_per_match']:+.2f}",
        *(fitted if row["against"] else ["", ""]),
        ", ".join(filter(None, notes)),
    ]


def rounds(name: Name, as_json: AsJson = False) -> None:
    """List each round's tables, with their points and sets."""
    with opened(name) as season:
        from tile_arena.arena.competitions import selectors

        rows = selectors.round_rows(season)
    if as_json:
        show_json({"rounds": rows})
    elif not rows:
        say(f"No round of {season} has begun.")
    else:
        for row in rows:
            _show_round(row)


def _show_round(row: Row) -> None:
    lines = [
        [table["number"], ", ".join(map(_seat, table["seats"])), _sets(table["sets"])]
        for table in row["tables"]
    ]
    if row["resting"]:
        names = ", ".join(seat["bot"] for seat in row["resting"])
        lines.append(["", names, "bye" if row["stage"] else "sitting out"])
    title = f"Round {row['number']}" + (f": {row['stage']}" if row["stage"] else "")
    show_table(title, [">Table", "Bots and points", "Sets"], lines)


def _seat(seat: Row) -> str:
    seed = f"[{seat['seed']}] " if seat["seed"] else ""
    extra = "" if seat["extra_points"] is None else f" (extra deals {seat['extra_points']:+.1f})"
    left = "" if seat["status"] == "entered" else f" ({seat['status']})"
    return f"{seed}{seat['bot']} {seat['points']:+.1f}{extra}{left}"


def _sets(sets: list[Row]) -> str:
    states = Counter(one["state"] for one in sets if one["state"] != "parked")
    parts = [f"{count} {state}" for state, count in states.items()]
    parts += [f"set {one['id']} parked" for one in sets if one["state"] == "parked"]
    return ", ".join(parts + ["shared owner"] * any(one["shared_owner"] for one in sets))


def audit(name: Name, as_json: AsJson = False) -> None:
    """Print the audit trail."""
    with opened(name) as season:
        from tile_arena.arena.competitions import selectors

        acts = [selectors.act_row(act) for act in selectors.audit_trail(season)]
    if as_json:
        show_json({"audit": acts})
        return
    lines = [
        (a["at"][:19].replace("T", " "), a["by"] or a["source"], *(a[key] for key in _OF_AN_ACT))
        for a in acts
    ]
    show_table(season.name, ["When (UTC)", "Who", "Act", "What", "Why"], lines)
