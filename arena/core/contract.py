"""The types that pass between the arena and the referee: plain values, with no Django."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from tile_arena.engine.game import SEATS
from tile_arena.engine.options import Rules


class Failure(Exception):
    """The platform's doing, such as a full disk or no sandbox. Retried, and never scored."""


class Stopped(Exception):
    """The caller asked for the work to end before it was done."""


@dataclass(frozen=True)
class RuntimeInfo:
    """What authors are told about a runtime."""

    name: str
    version: str
    packages: dict[str, str]


MATCH_DECISIONS = 120
"""A seat's decisions that `Limits.match_seconds` is meant for."""


@dataclass(frozen=True)
class Limits:
    """What each bot may use. Times are CPU seconds."""

    start_seconds: float = 15.0
    move_seconds: float = 5.0
    match_seconds: float = 120.0
    """For the first `MATCH_DECISIONS`. The budget of a longer match grows at the same pace."""
    memory_mb: int = 2048
    restarts: int = 3
    """In one match. After that the referee plays the seat, which is placed last."""


SEAT = "{seat}"


@dataclass(frozen=True)
class OwnProgram:
    """A program that a user runs on their own machine, as themselves. A server never has one."""

    command: tuple[str, ...]
    """`SEAT` in it stands for the seat's number."""
    folder: Path
    protocol: str = ""
    reusable: bool = False
    variables: tuple[tuple[str, str], ...] = ()

    def words(self, seat: int) -> tuple[str, ...]:
        return tuple(word.replace(SEAT, str(seat)) for word in self.command)

    def environment(self) -> dict[str, str]:
        """The user's, and what a bot needs to answer promptly and to play a seed the same way."""
        defaults = {"ARENA_BOT": "1", "PYTHONUNBUFFERED": "1", "PYTHONHASHSEED": "0"}
        defaults["PYTHONUTF8"] = "1"  # or on Windows it would read its input in a code page
        return {**defaults, **os.environ, **dict(self.variables)}


@dataclass(frozen=True)
class Entrant:
    """One of four bots at a table: a house level, an unpacked and built folder, or a program."""

    name: str
    house: str | None = None
    folder: Path | None = None
    own: OwnProgram | None = None
    version: int | None = None
    """Its number on an arena, for the log."""


@dataclass(frozen=True)
class SetPlan:
    """Four bots play each seed from all four rotations.

    In rotation r, seat s holds `entrants[(s + r) % 4]`, so their order fixes who neighbours whom.
    """

    game: str
    rules: Rules
    entrants: tuple[Entrant, ...]
    seeds: tuple[int, ...]
    limits: Limits = Limits()
    rotations: tuple[int, ...] = (0, 1, 2, 3)
    """Fewer than all four when a set is shared out among processes, or cut short."""
    repeats: int = 1
    """How many rotations seat the bots alike. Each of those has its own part of `seeds`."""
    with_luck: bool = True
    hand_by_hand: bool = False
    """The later rotations follow the first; see `bots.hand_by_hand`. Only for local A/B tests."""


def count_repeats(ring: Sequence[object]) -> int:
    """`SetPlan.repeats` for four entrants, of which the equal ones are the same program."""
    return sum([*ring[turn:], *ring[:turn]] == list(ring) for turn in range(SEATS))


def deals_of_rotation(rotation: int, seed_count: int, repeats: int) -> range:
    """Which of a set's seeds a rotation plays: all of them, unless it has `SetPlan.repeats`."""
    deals, part = seed_count // repeats, rotation * repeats // SEATS
    return range(part * deals, (part + 1) * deals)


class FaultKind(StrEnum):
    CRASH = "crash"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    FLOOD = "flood"
    BAD_REPLY = "bad_reply"
    ILLEGAL_MOVE = "illegal_move"


@dataclass(frozen=True)
class Fault:
    """A bot's doing. The texts are cut to a bounded length and hold no NUL."""

    kind: FaultKind
    hand: int
    """Counted from 1, as `Match.deals` does."""
    decision: int
    """How many decisions the seat had made in the match before this one."""
    detail: str
    sent: str
    received: str
    stderr: str
    in_hand: int = 0
    """The seat's decisions in this hand before this one, those that the bot was not asked too."""


@dataclass(frozen=True)
class MoveMeta:
    """What a bot said of one of its moves. It is for the bot's owner, and is in no log."""

    hand: int
    in_hand: int
    """These two are as in a `Fault`."""
    text: str
    """The reply's `meta`, as JSON."""


@dataclass(frozen=True)
class SeatResult:
    entrant: int
    """An index into `SetPlan.entrants`."""
    score: int
    place: int
    points: float
    forfeited: bool
    """The referee took the seat over for good, so it is placed last whatever its score."""
    decisions: int
    cpu_seconds: float
    tallies: dict[str, int]
    fault_count: int = 0
    faults: list[Fault] = field(default_factory=list)
    """The first few, in full."""
    stderr: str = ""
    move_ms: list[float] = field(default_factory=list)
    """CPU time for each decision, to three places; empty for a house bot."""
    held_seconds: float = 0.0
    """Wall time for which the table waited for this seat, its start included."""
    luck: float = 0.0
    """In places, and positive if it helped: place + luck is the adjusted place."""
    meta: list[MoveMeta] = field(default_factory=list)
    start_ms: float = 0.0
    """CPU time before its first decision, which `move_ms` leaves out."""
    kept: bool = False
    """It can play the rotation's next match without another start."""

    @property
    def kept_start_seconds(self) -> float:
        """What a longer set would spread over more matches."""
        return self.start_ms / 1000 if self.kept else 0.0


@dataclass(frozen=True)
class MatchResult:
    deal: int
    """An index into `SetPlan.seeds`."""
    rotation: int
    hands: int
    seats: tuple[SeatResult, ...]
    log: bytes
    """The `.json.gz` file."""
    luck_version: int | None = None
    """Of the model that gave the seats' luck. With none, their luck was not worked out."""
    summed_places: tuple[float, ...] = ()
    """By seat, if it followed another match hand by hand. Its seats' places then mean little."""


@dataclass(frozen=True)
class Trial:
    """The verdict on an upload."""

    problems: list[str]
    """Why it is rejected, each with its cause and cure; empty when it passed."""
    match: MatchResult | None = None
    """The trial match, in which the upload is entrant 0, if it got that far."""
    build_output: str = ""
    packages: list[str] = field(default_factory=list)
    """Those that it was given, as `Version.packages` keeps them."""

    @property
    def seat(self) -> SeatResult | None:
        """The upload's own, in `match`."""
        return next(s for s in self.match.seats if s.entrant == 0) if self.match else None
