"""Parses the TOML that users send: `bot.toml` and season files."""

import re
import tomllib
from json import detect_encoding
from typing import Any

from tile_arena.engine.messages import msg

MOST_KEY_PARTS = 32
_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(f"(?:{_PART}){{{MOST_KEY_PARTS}}}")


def decode_toml(data: bytes) -> str:
    """Any line ends will do, and a web page's no-break spaces. Raises `UnicodeDecodeError`."""
    return re.sub(r"\r+\n|\r", "\n", data.decode(detect_encoding(data))).replace("\xa0", " ")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError` or `RecursionError`."""
    # tomllib's memory grows with the square of a dotted key's length: 270 MB for 16 KB.
    if _LONG_KEY.search(text):
        raise ValueError(msg("a dotted key may have {0} parts at most", MOST_KEY_PARTS))
    return tomllib.loads(text)
