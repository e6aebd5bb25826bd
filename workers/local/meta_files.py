"""The file `LOG.meta` beside a local log, which holds what its bots said of their moves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from tile_arena.arena.core.contract import MoveMeta
from tile_arena.engine.errors import BadRecord
from tile_arena.engine.game import SEATS
from tile_arena.engine.records import SIZE_LIMIT, unpack
from tile_arena.workers.referee.replies import decode_reply


class _Line(msgspec.Struct):
    seat: Annotated[int, msgspec.Meta(ge=0, lt=SEATS)]
    hand: int
    in_hand: int


def _beside(log: Path) -> Path:
    return log.with_name(f"{log.name}.meta")


def write_meta(log: Path, by_seat: Sequence[Sequence[MoveMeta]]) -> None:
    """No file is made for bots that sent none."""
    lines = [
        {"seat": seat, "hand": one.hand, "in_hand": one.in_hand, "meta": msgspec.Raw(one.text)}
        for seat, kept in enumerate(by_seat)
        for one in kept
    ]
    if lines:
        _beside(log).write_bytes(msgspec.json.Encoder().encode_lines(lines))


def read_meta_file(log: Path) -> dict[int, list[MoveMeta]]:
    """By seat. Raises `BadRecord`."""
    by_seat: dict[int, list[MoveMeta]] = {}
    if not _beside(log).is_file():
        return by_seat
    with _beside(log).open("rb") as file:
        text = unpack(file.read(SIZE_LIMIT + 1))
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            fields = decode_reply(line.encode()) or {}
            try:
                at = msgspec.convert(fields, _Line)
            except msgspec.ValidationError as error:
                raise BadRecord("line {0} cannot be read: {1}", number, error) from None
            said = msgspec.json.encode(fields.get("meta")).decode()
            by_seat.setdefault(at.seat, []).append(MoveMeta(at.hand, at.in_hand, said))
    return by_seat
