"""`arena convert`: writes a record in another format."""

import gzip
import sys
from pathlib import Path
from typing import Annotated

import typer

from tile_arena.engine.errors import BadRecord
from tile_arena.frontend.cli.options import Preset, Record, Settings, overrides, read_one_record
from tile_arena.frontend.cli.output import Stop


def convert(
    file: Record,
    to: Annotated[str, typer.Option(metavar="FORMAT", help="For Riichi, mjai or tenhou6.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--out",
            metavar="OUT",
            help="Where to write, packed if it ends in .gz.  [default: standard output]",
        ),
    ] = None,
    preset: Preset = None,
    settings: Settings = None,
    _json: Annotated[bool, typer.Option("--json", hidden=True)] = False,  # it is JSON anyway
) -> None:
    """Write a record as an mjai log, or as tenhou.net/6 JSON for Tenhou's viewer and reviewers.

    The record must verify: by its own rules, or by those of --rules; --set changes one of them.
    """
    from tile_arena.workers.local.records import convert_record

    try:
        data = convert_record(read_one_record(file, out), to, preset, overrides(settings)).encode()
    except BadRecord as error:
        raise Stop(f"{file}: {error}") from None
    if out is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        out.write_bytes(gzip.compress(data, mtime=0) if out.suffix.lower() == ".gz" else data)
