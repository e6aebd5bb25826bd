"""`arena view`: the site's replay viewer on a local record, as one page."""

from pathlib import Path

from tile_arena.engine.errors import BadRecord
from tile_arena.frontend.cli import pages
from tile_arena.frontend.cli.options import Record, read_one_record
from tile_arena.frontend.cli.output import AsJson, Stop, say, show_json


def view(file: Record, out: pages.Out = None, as_json: AsJson = False) -> None:
    """Watch a record in the browser. The page is one file, which needs no server or network.

    Reads every record that `arena verify` does. With -o or --json the page is only written.
    """
    from tile_arena.engine.records import game_of
    from tile_arena.frontend.web.notes import notes_of_bots
    from tile_arena.frontend.web.standalone import page_of_record
    from tile_arena.workers.local.meta_files import read_meta_file

    try:
        text, meta = read_one_record(file, out), {}
        try:
            meta = read_meta_file(Path(file))
        except BadRecord as error:
            say(f"{file}.meta is left out: {error}")
        page = page_of_record(text, pages.title_of(file), notes_of_bots(game_of(text), text, meta))
    except BadRecord as error:
        raise Stop(f"{file}: {error}") from None
    written = pages.deliver(page, out, in_browser=out is None and not as_json)
    if as_json:
        show_json({"page": str(written)})
