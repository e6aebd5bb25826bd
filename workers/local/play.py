"""Plays duplicate matches between four bots on this machine, and totals their results."""

import filecmp
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tile_arena.arena.core.contract import (
    Entrant,
    Fault,
    FaultKind,
    Limits,
    MatchResult,
    SetPlan,
    count_repeats,
)
from tile_arena.arena.ratings.places import (
    CYCLIC_ORDERS,
    cyclic_order,
    shared_places,
)
from tile_arena.engine.chance import derive
from tile_arena.engine.game import SEATS
from tile_arena.engine.games import arena_rules, get_game
from tile_arena.engine.options import Rules
from tile_arena.workers.local import BadArgument
from tile_arena.workers.local.bots import (
    DEFAULT_LIMITS,
    SILENT,
    Reporter,
    all_confined,
    choose_sandbox,
    choose_seed,
    default_jobs,
    local_entrants,
)
from tile_arena.workers.local.meta_files import write_meta
from tile_arena.workers.local.places import Places
from tile_arena.workers.local.pool import play_sets
from tile_arena.workers.referee.advice import explain

SET_SEEDS = 32


class PlannedSet(NamedTuple):
    plan: SetPlan
    order: tuple[int, ...]
    """For each of the plan's entrants, its position among the four as they were given."""
    deals: Sequence[int]
    """For each of the plan's seeds, its number in the run."""


@dataclass
class BotTotals:
    """How one of the four has done."""

    name: str
    places: Places = field(default_factory=Places)
    score: int = 0
    cpu_seconds: float = 0.0
    faults: int = 0
    forfeits: int = 0
    advice: dict[FaultKind, str] = field(default_factory=dict)
    """Explains its first fault of each kind."""


class FirstFault(NamedTuple):
    match: int
    seat: int
    bot: str
    fault: Fault
    advice: str


@dataclass
class PlayResult:
    rules: Rules
    seed: int
    sandboxed: bool
    bots: list[BotTotals]
    matches: int = 0
    stopped_by: FirstFault | None = None


def play_bots(
    game: str,
    bots: Sequence[str],
    *,
    matches: int = 24,
    seed: int | None = None,
    preset: str | None = None,
    options: Mapping[str, object] | None = None,
    limits: Limits = DEFAULT_LIMITS,
    jobs: int | None = None,
    sandboxed: bool = True,
    logs: Path | None = None,
    stderr: bool = False,
    strict: bool = False,
    reporter: Reporter = SILENT,
) -> PlayResult:
    """Plays four bots, each a house level or a path, every deal from every seat.

    `logs` is a folder for the logs, `stderr` reports what the bots write there, and `strict` stops
    at the first fault. Raises `BadArgument`, `BadRules`, `BadBot` or `Failure`.
    """
    chosen = get_game(game)
    if len(bots) != SEATS:
        raise BadArgument(f"a table has four bots, not {len(bots)}; one may be named twice")
    if matches < 1:
        raise BadArgument(f"at least one match must be played, not {matches}")
    rules, seed = arena_rules(chosen, preset, options), choose_seed(seed)
    for caution in chosen.cautions(rules):
        reporter.say(caution)
    sandbox = choose_sandbox(chosen.name, bots, sandboxed, reporter)
    with local_entrants(chosen.name, bots, sandbox, reporter) as entrants:
        if logs:
            logs.mkdir(parents=True, exist_ok=True)
        confined = all_confined(sandbox, entrants)
        run = PlayResult(rules, seed, confined, [BotTotals(e.name) for e in entrants])
        sets = list(plan_sets(chosen.name, rules, entrants, matches, seed, limits))
        jobs = min(jobs or default_jobs(entrants, limits), matches)
        results = play_sets((planned.plan for planned in sets), jobs, sandbox)
        with closing(results), reporter.progress(matches) as advance:
            for index, result in results:
                planned = sets[index]
                _count(run, planned, result)
                number = SEATS * planned.deals[result.deal] + result.rotation + 1
                if logs:
                    keep_log(logs, number, result)
                if stderr:
                    _report_stderr(number, planned.plan, result, reporter)
                if strict and any(seat.faults for seat in result.seats):
                    run.stopped_by = _first_fault(number, planned.plan, result)
                    break
                advance(1)
    return run


def keep_log(folder: Path, number: int, result: MatchResult) -> None:
    """With its checksum in the name, a log never replaces one from an earlier run."""
    log = folder / f"{number:06}-{zlib.crc32(result.log):08x}.json.gz"
    log.write_bytes(result.log)
    write_meta(log, [seat.meta for seat in result.seats])


def _count(run: PlayResult, planned: PlannedSet, result: MatchResult) -> None:
    run.matches += 1
    places = shared_places([seat.place for seat in result.seats])
    for seat, place in zip(result.seats, places, strict=True):
        totals = run.bots[planned.order[seat.entrant]]
        totals.places.add(planned.plan.seeds[result.deal], place, seat.luck)
        totals.score += seat.score
        totals.cpu_seconds += seat.cpu_seconds
        totals.faults += seat.fault_count
        totals.forfeits += seat.forfeited
        entrant = planned.plan.entrants[seat.entrant]
        for fault in seat.faults:
            if fault.kind not in totals.advice:
                totals.advice[fault.kind] = explain(fault, entrant)


def _report_stderr(number: int, plan: SetPlan, result: MatchResult, reporter: Reporter) -> None:
    for seat, played in enumerate(result.seats):
        if played.stderr:
            name = plan.entrants[played.entrant].name
            reporter.say(f"--- match {number}, seat {seat}, {name}\n{played.stderr.rstrip()}")


def _first_fault(number: int, plan: SetPlan, result: MatchResult) -> FirstFault:
    firsts = {seat: played.faults[0] for seat, played in enumerate(result.seats) if played.faults}
    seat = min(firsts, key=lambda seat: (firsts[seat].hand, firsts[seat].decision))
    entrant, fault = plan.entrants[result.seats[seat].entrant], firsts[seat]
    return FirstFault(number, seat, entrant.name, fault, explain(fault, entrant, whole=True))


def plan_sets(
    game: str, rules: Rules, entrants: Sequence[Entrant], matches: int, seed: int, limits: Limits
) -> Iterator[PlannedSet]:
    """Deal n has the nth cyclic order, and only the last deal may lack some rotations.

    A rotation that would seat the same bots as an earlier one gets a fresh seed.
    """
    orders = len(CYCLIC_ORDERS)
    originals = [next(n for n, other in enumerate(entrants) if _same(e, other)) for e in entrants]

    def parts(deals: Sequence[int], rotations: int) -> Iterator[PlannedSet]:
        order = cyclic_order(range(SEATS), deals[0])
        seated = tuple(entrants[index] for index in order)
        period = SEATS // count_repeats([originals[index] for index in order])
        for first in range(0, rotations, period):
            seeds = tuple(derive(seed, f"deal/{n}" + (f"/{first}" if first else "")) for n in deals)
            played = tuple(range(first, min(first + period, rotations)))
            yield PlannedSet(SetPlan(game, rules, seated, seeds, limits, played), order, deals)

    whole, rest = divmod(matches, SEATS)
    for start in range(0, whole, orders * SET_SEEDS):
        block = range(start, min(start + orders * SET_SEEDS, whole))
        for first in range(min(orders, len(block))):
            yield from parts(block[first::orders], SEATS)
    if rest:
        yield from parts([whole], rest)


def _same(one: Entrant, other: Entrant) -> bool:
    """Whether they are one house bot, or have the same files under whatever names."""
    if one.folder is None or other.folder is None or one.folder == other.folder:
        return (one.house, one.folder, one.own) == (other.house, other.folder, other.own)
    files = _files(one.folder)
    return files == _files(other.folder) and all(
        filecmp.cmp(one.folder / file, other.folder / file, shallow=False) for file in files
    )


def _files(folder: Path) -> set[Path]:
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}
