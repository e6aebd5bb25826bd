"""`arena standings`: an arena's ladders."""

from typing import Annotated, Any

import typer

from tile_arena.frontend.cli.client.options import Server
from tile_arena.frontend.cli.output import AsJson, interval, show, show_json, show_table


def standings(
    game: Annotated[str | None, typer.Argument(help="By default every game.")] = None,
    server: Server = None,
    as_json: AsJson = False,
) -> None:
    """Show an arena's ladders."""
    from tile_arena.engine.games import all_games, get_game
    from tile_arena.frontend.cli.client.api import connect

    games = [get_game(game)] if game else all_games()
    api = connect(server)
    rows = {one.name: api.get("standings/", game=one.name)["results"] for one in games}
    if as_json:
        show_json({"standings": rows})
        return
    for one in games:
        if rows[one.name]:
            show_ladder(one.title, rows[one.name])
        else:
            show(f"No {one.title} bot has finished a set yet.")
    if any(row["remote"] for ladder in rows.values() for row in ladder):
        show("A remote bot runs on its author's own hardware.")


def show_ladder(title: str, rows: list[dict[str, Any]]) -> None:
    columns = [">Rank", "Bot", "Owner", ">Version", ">Matches", ">Expected place", ">95% interval"]
    show_table(title, [*columns, ""], map(_cells, rows))


def _cells(row: dict[str, Any]) -> list[object]:
    return [
        f"{'=' if row['tied'] else ''}{row['rank']}",
        row["bot"],
        row["owner"] or "(house)",
        row["version"],
        row["matches"],
        f"{row['expected_place']:.2f}",
        interval(row["interval"]),
        ", ".join(mark for mark in ("remote", "provisional") if row[mark]),
    ]
