"""`arena solve`: the best melds and pairs of 101 Okey racks."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer

from frontend.cli.output import FAILED, WRONG_USAGE, AsJson, Stop, say, show, show_json

LINE_LIMIT = 65536


def solve(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Standard input if left out, or -.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the best melds and pairs of 101 Okey racks.

    Each line is like {"indicator": "Y6", "rack": ["R11", "R12", "Y7", "F"]} and gets one answer.
    """
    racks = refused = 0
    for number, line in _lines(_opened(file)):
        racks += 1
        try:
            answer = _answer(line)
        except ValueError as error:
            refused += 1
            say(f"Line {number}: {error}")
            if as_json:
                show_json({"line": number, "error": str(error)})
            continue
        if as_json:
            show_json(answer)
        else:
            show(_in_words(answer))
    if not racks:
        raise Stop("there is no rack in the input; see `arena solve --help`")
    if refused:
        raise typer.Exit(FAILED)


def _opened(file: Path | None) -> BinaryIO:
    if file is None or str(file) == "-":
        if sys.stdin.isatty():
            say('Type a rack a line, such as {"indicator": "Y6", "rack": ["R1", "R2", "R3"]}.')
        return sys.stdin.buffer
    try:
        return file.open("rb")
    except OSError as error:
        raise Stop(f"cannot read {file}: {error.strerror}", WRONG_USAGE) from None


def _lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, as they arrive, in UTF-8 or UTF-16 and with any line ends."""
    assert isinstance(stream, io.BufferedReader)
    wide = stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    with io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", "replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(LINE_LIMIT + 1), ""), 1):
            if len(line) > LINE_LIMIT:
                raise Stop(f"line {number} is over {LINE_LIMIT} characters; give one rack a line")
            if line.strip():
                yield number, line


def _answer(line: str) -> dict[str, Any]:
    from engine.okey.solver import best_melds, best_opening, best_pairs
    from engine.okey.tiles import okey_for

    given, indicator, rack = _read(line)
    okey = okey_for(indicator)
    if rack.count(indicator) > 1:
        raise ValueError(f"{indicator} is the indicator, so a rack can hold only one more")
    best, opening = best_melds(rack, okey), best_opening(rack, okey)
    most, most_keep1 = (best_melds(rack, okey, None, keep, True) for keep in (0, 1))
    pairs = best_pairs(rack, okey, keep=0).melds
    return {
        **({"id": given["id"]} if isinstance(given.get("id"), str | int) else {}),
        "okey": okey,
        "max_total": best.total,
        "max_total_keep1": opening.total,
        "max_tiles": sum(map(len, most.melds)),
        "max_tiles_keep1": sum(map(len, most_keep1.melds)),
        "max_pairs": len(pairs),
        "max_pairs_keep1": len(best_pairs(rack, okey).melds),
        "melds": best.melds,
        "melds_keep1": opening.melds,
        "pairs": pairs,
    }


def _read(line: str) -> tuple[dict[str, Any], str, list[str]]:
    try:
        given = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"not JSON ({getattr(error, 'msg', error)}); give one object a line"
        ) from None
    if not isinstance(given, dict):
        raise ValueError('expected an object with "indicator" and "rack"')
    given = {key.strip().lower(): value for key, value in given.items()}
    indicator, rack = given.get("indicator"), given.get("rack")
    if isinstance(rack, str):
        rack = re.findall(r"[^\s,;]+", rack)
    if not isinstance(indicator, str):
        raise ValueError('"indicator" must be a tile, such as "Y6"')
    if not isinstance(rack, list) or not all(isinstance(tile, str) for tile in rack):
        raise ValueError('"rack" must be a list of tiles, such as ["R1", "K13", "F"]')
    return given, indicator.strip().upper(), [tile.strip().upper() for tile in rack]


def _in_words(answer: dict[str, Any]) -> str:
    melds = " | ".join(" ".join(meld) for meld in answer["melds"]) or "no melds"
    return (
        f"total {answer['max_total']} ({answer['max_total_keep1']} keeping a tile), "
        f"pairs {answer['max_pairs']}, okey {answer['okey']}: {melds}"
    )
