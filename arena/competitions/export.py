"""Exports standings as CSV."""

import csv
import io
import re

from tile_arena.arena.competitions.models import Season
from tile_arena.arena.competitions.selectors import standing_rows

COLUMNS = (
    *("division", "rank", "bot", "owner", "version", "status", "matches", "points"),
    *("points_per_match", "firsts", "seconds", "thirds", "fourths", "mean_place", "game_points"),
    *("expected_place", "interval_low", "interval_high", "tie_break", "zone", "remote"),
)
KNOCK_OUT_COLUMNS = ("stage", "champion")
SEPARATORS = {"comma": (",", "."), "semicolon": (";", ",")}
"""Each with its decimal mark. Excel under Turkish settings needs both: it reads 2.5 as a date."""

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_TURKISH_MONTHS = (
    "ocak?|şub(at)?|nis(an)?|mayıs|haz(iran)?|tem(muz)?|"
    "ağu(stos)?|eyl(ül)?|ekim?|kas(ım)?|ara(lık)?"
)
_NOT_TEXT = re.compile(
    rf"[\W\d]|(true|false|doğru|yanlış)$|(({_MONTHS})[a-z]*|{_TURKISH_MONTHS})[-./ ]?\d+$",
    re.IGNORECASE,
)


def as_text(name: str) -> str:
    """Puts an apostrophe before what a spreadsheet would run, or turn into a number or a date."""
    return f"'{name}" if _NOT_TEXT.match(name) else name


def standings_csv(season: Season, separator: str = "comma") -> bytes:
    """UTF-8 with a byte-order mark, without which Excel misreads Turkish and Japanese names."""
    text, (delimiter, decimal_mark) = io.StringIO(), SEPARATORS[separator]
    writer = csv.writer(text, delimiter=delimiter)
    columns = COLUMNS + (KNOCK_OUT_COLUMNS if season.config.has_knockout else ())
    writer.writerow(columns)
    for row in standing_rows(season):
        cells = row | dict(zip(COLUMNS[9:13], row["places"], strict=True))
        cells["interval_low"], cells["interval_high"] = row["interval"]
        writer.writerow(_cell(cells[column], decimal_mark) for column in columns)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object, decimal_mark: str) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return int(value) if value.is_integer() else str(round(value, 4)).replace(".", decimal_mark)
    return as_text(value) if isinstance(value, str) else value
