"""Reads a season's or a bracket's settings from a TOML file."""

import re
import tomllib
from typing import Any

from tile_arena.arena.competitions import fields
from tile_arena.arena.competitions.errors import BadSeasonSettings
from tile_arena.bots.packaging.toml import decode_toml, parse_toml

SIZE_LIMIT = 64 * 1024

_HINTS = (
    (r"^(```|~~~)", "remove the code fence around the text"),
    (r"[“”‘’„]", 'use straight quotes (")'),
    (r"=\s*(True|False|TRUE|FALSE)\b", "write true and false in small letters"),
    (r"=\s*\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?!:)", "a time needs its seconds: 18:00:00"),
    (r"=\s*[+-]?\d+,\d", "write a decimal with a point, and a list in [brackets]"),
    (r"=\s*\[.*;", "part the items of a list with commas"),
    (r'=.*"[^"]*\\', "write a path with / or in single quotes"),
    (r"^[^=]*:[^=]*$", "write key = value, with an equals sign"),
    (r"=\s*[^\s\"'\[{]*[^\W\d]", 'put text in double quotes (")'),
)


def read_season_file(data: bytes) -> dict[str, Any]:
    """The keys for `parse_settings`. They may be inside `[season]` or `[bracket]`."""
    text = _decode(data)
    try:
        keys = fields.table(parse_toml(text))
        for kind in ("season", "bracket"):
            if isinstance(keys.get(kind), dict):
                inner = fields.table(keys.pop(kind))
                if twice := sorted(inner.keys() & keys.keys()):
                    raise ValueError(f"{twice[0]!r:.60} is given twice")
                keys = {"kind": kind} | inner | keys
    except tomllib.TOMLDecodeError as error:
        raise _file_error(_explain(error, text)) from None
    except RecursionError:
        raise _file_error("the file's lists or tables are nested too deeply") from None
    except ValueError as error:
        raise _file_error(str(error)) from None
    if not keys:
        raise _file_error("the file is empty; it needs at least a name and a game")
    return keys


def _file_error(problem: str) -> BadSeasonSettings:
    return BadSeasonSettings({"": problem})


def _decode(data: bytes) -> str:
    if len(data) > SIZE_LIMIT:
        raise _file_error(f"a description may hold {SIZE_LIMIT >> 10} KiB at most")
    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"\x1f\x8b")):
        raise _file_error(
            "this is an archive or a word processor's document; save it as plain text"
        )
    try:
        text = decode_toml(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _file_error(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise _file_error("this is not UTF-8 text; save the file as UTF-8")
    return text.strip("\ufeff\x1a")  # DOS editors end a file with Ctrl-Z


def _explain(error: tomllib.TOMLDecodeError, text: str) -> str:
    lines = text.split("\n")
    found = re.search(r"at line (\d+)", str(error))
    number = int(found[1]) if found else len(text.rstrip().split("\n"))
    line = lines[number - 1].strip()[:200]
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), None)
    cause = re.sub(r" \(at .*\)$", "", str(error))[:200]
    if "overwrite" in cause or "twice" in cause:
        hint = "this key is given twice"
    return f"line {number} is not valid TOML ({line:.80}): {hint or cause}"
