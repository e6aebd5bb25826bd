"""Record files: packing our logs, and getting from any saved file to its text and its game."""

import io
import zlib
from collections.abc import Iterable
from json import detect_encoding

import msgspec

from tile_arena.engine.errors import BadRecord
from tile_arena.engine.game import Game, Json
from tile_arena.engine.games import all_games
from tile_arena.engine.parsing import check_limits

SIZE_LIMIT = 16 * 1024 * 1024
"""Bytes in a record, packed or unpacked."""

_GZIP = 31  # zlib's window bits for a gzip wrapper, which it writes with no name and no date
_GZIP_MAGIC = b"\x1f\x8b"
_MOST_GZIP_MEMBERS = 100_000  # a program that appends each event by itself writes one an event


def pack(events: Iterable[Json]) -> bytes:
    """A `.json.gz` log: one event a line."""
    return gzipped(msgspec.json.Encoder().encode_lines(list(events)), 4)


def gzipped(data: bytes, level: int) -> bytes:
    """A whole gzip file, the same for the same data."""
    return zlib.compress(data, level, _GZIP)


def unpack(data: bytes) -> str:
    """The text of a record as people save it: plain or gzip, UTF-8 or -16, any line ends."""
    if len(data) > SIZE_LIMIT:
        raise BadRecord("a record may hold {0} MiB at most", SIZE_LIMIT >> 20)
    if data.startswith(_GZIP_MAGIC):
        data = gunzip(data, SIZE_LIMIT)
    if data.startswith(b"PK\x03\x04"):
        raise BadRecord("this is a zip archive; unpack it and name the records inside")
    check_limits(data.decode("latin-1"))  # already here, as text can take four bytes a character
    try:
        text = data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        raise BadRecord("byte {0} is not UTF-8 text; save the file as UTF-8", error.start) from None
    if not text or text.isspace():
        raise BadRecord("the file is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def gunzip(data: bytes, limit: int) -> bytes:
    """Unpacks an untrusted gzip file to `limit` bytes at most. Raises `BadRecord`.

    Not by `gzip`, which spends seconds on a file made of empty members, padding or a name.
    """
    packed, plain = io.BytesIO(data), io.BytesIO()
    for _ in range(_MOST_GZIP_MEMBERS):
        member = zlib.decompressobj(_GZIP)
        while not member.eof:
            if not (chunk := packed.read(1024)):
                raise BadRecord("the gzip file is damaged or cut short")
            try:
                plain.write(member.decompress(chunk))
            except zlib.error as error:
                raise BadRecord("the gzip file is damaged ({0})", error) from None
            if plain.tell() > limit:
                raise BadRecord("a record may hold {0} MiB at most", limit >> 20)
        end = packed.seek(-len(member.unused_data), io.SEEK_CUR)
        if not data.startswith(_GZIP_MAGIC, end) and data.count(0, end) == len(data) - end:
            return plain.getvalue()
    raise BadRecord("a gzip file may hold {0:,} members at most", _MOST_GZIP_MEMBERS)


def game_of(text: str) -> Game:
    """The game that a record belongs to, told by its content."""
    games = all_games()
    for game in games:
        if game.recognises(text):
            return game
    *titles, last = (game.title for game in games)
    raise BadRecord("this is not a record of {0} or {1}", ", ".join(titles), last)
