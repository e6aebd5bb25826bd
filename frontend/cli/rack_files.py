"""Reading the racks that `arena solve` is given: JSON in any layout, or a spreadsheet's CSV."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO, TextIO

from tile_arena.engine.errors import BadRecord
from tile_arena.engine.parsing import json_values
from tile_arena.engine.records import SIZE_LIMIT

LINE_LIMIT = 65536

_Lines = Iterator[tuple[int, str]]
_Racks = Iterator[tuple[int, Any]]

# An array of objects, an object that holds one, or an object whose first line leaves it open.
_DOCUMENT = re.compile(r'\s*(\[\s*(\{|$)|\{\s*"racks"|\{[^}]*$)')
_RACK_A_LINE = re.compile(r"^\{.*\}[ \t]*$", re.MULTILINE)


def read_racks(stream: BinaryIO) -> _Racks:
    """Each line's number with a value that it holds, or with the `ValueError` that it gives.

    A rack a line is read as it arrives, and may go on for ever. Raises `BadRecord`.
    """
    assert isinstance(stream, io.BufferedReader)
    with io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "replace") as text:
        number, first = next(lines := _lines(text), (0, ""))
        if not text.isatty() and _DOCUMENT.match(first):
            whole = first + text.read(SIZE_LIMIT)
            if len(whole) > SIZE_LIMIT:
                raise BadRecord("the input is over {0} MiB; give one rack a line", SIZE_LIMIT >> 20)
            yield from _document("\n" * (number - 1) + whole)
        elif first:
            yield from _line_by_line(chain([(number, first)], lines))


def _lines(text: TextIO) -> _Lines:
    """Those that are not blank. One that is too long is cut after `LINE_LIMIT` + 1 characters."""
    numbered = enumerate(iter(lambda: text.readline(LINE_LIMIT + 1), ""), 1)
    return (pair for pair in numbered if pair[1].strip())


def _document(whole: str) -> _Racks:
    begun = False
    try:
        for number, value in json_values(whole):
            begun = True
            yield from _unwrapped(number, value)
    except BadRecord:
        if begun or not _RACK_A_LINE.search(whole):
            raise
        yield from _line_by_line(_lines(io.StringIO(whole)))  # only its first rack is broken


def _line_by_line(lines: _Lines) -> _Racks:
    header: list[str] = []
    delimiter = ","
    for number, line in lines:
        if len(line) > LINE_LIMIT:
            raise BadRecord(
                "line {0} is over {1} characters; give one rack a line", number, LINE_LIMIT
            )
        if header:
            if any(cells := _cells(line, delimiter)):
                yield number, _row(header, cells)
        elif re.fullmatch(r"sep=.\n", line):
            continue  # Excel's hint; the header shows the same
        elif "{" not in line and {"indicator", "rack"} <= set(re.findall(r"\w+", line.lower())):
            delimiter = max(",;\t", key=line.count)
            header = [name.lower() for name in _cells(line, delimiter)]
        else:
            try:
                yield from _unwrapped(number, json.loads(line.strip().removesuffix(",")))
            except (ValueError, RecursionError) as error:
                why = f"not JSON ({getattr(error, 'msg', error)})"
                if "{" not in line:
                    why += ", nor under a CSV header with the columns indicator and rack"
                yield number, ValueError(why)


def _unwrapped(number: int, value: object) -> _Racks:
    inside = value.get("racks") if isinstance(value, dict) else value
    if isinstance(inside, list) and any(isinstance(item, dict) for item in inside):
        yield from ((number, item) for item in inside)
    else:
        yield number, value


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _row(header: list[str], cells: list[str]) -> dict[str, str | None]:
    """The rack may go on through later cells that have no heading, a tile in each."""
    first = header.index("rack") if "rack" in header else len(cells)
    named = [*header, *[""] * len(cells)]
    tiles = [cells[at] for at in range(first, len(cells)) if at == first or not named[at]]
    return {**dict(zip(header, cells, strict=False)), "rack": " ".join(tiles).strip() or None}
