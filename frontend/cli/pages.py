"""Shared by `view` and `review`: saving or opening a record's page."""

import tempfile
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from tile_arena.frontend.cli.output import say

Out = Annotated[
    Path | None,
    typer.Option("-o", "--out", metavar="OUT.html", dir_okay=False, help="Write the page here."),
]


def title_of(file: str) -> str:
    """Without its folders, which a page that is passed on should not give away."""
    return "" if file == "-" else Path(file).name


def deliver(page: str, out: Path | None, in_browser: bool) -> Path:
    """With no `out`, the page is a temporary file, which must outlive this command."""
    if out is None:
        out = Path(tempfile.mkdtemp(prefix="tile-arena-"), "replay.html")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(page.encode(errors="replace"))
    say(f"Wrote {out}")
    if in_browser and not webbrowser.open(out.absolute().as_uri()):
        say("No browser was found, so open that file yourself.")
    return out
