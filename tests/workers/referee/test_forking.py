"""A kit bot loads once for a rotation, and plays as if it had been started for each match."""

import textwrap
from dataclasses import replace
from random import Random

import pytest

from tests.workers import helpers
from tile_arena.arena.core.contract import Entrant, Limits
from tile_arena.workers.referee.sets import play_set
from tile_arena.workers.sandbox.cgroups import Cgroups
from tile_arena.workers.sandbox.host import require_sandbox

# Its play depends on its object, on its module and on a generator that it seeds in the match.
_BOT = """\
import os, random, sys
from tile_arena import {kit}
print("loading")
seen = []
{start}
class Forgetful({kit}):
    turns = 0
    def choose(self, view):
        self.turns += 1
        seen.append(view)
{turn}
        legal = {legal}
        return legal[(self.turns + 2 * len(seen) + self.random.randrange(9)) % len(legal)]
Forgetful(seed=1).run()
"""
_KITS = {"riichi": ("RiichiBot", "view.legal"), "okey101": ("OkeyBot", "self.legal(view)")}
_SHORT = {"riichi": {}, "okey101": {"hands": 1}}


def play(folder, game="okey101", start="", turn="", toml="", seeds=(1, 2), sandbox=None, **plan):
    kit, legal = _KITS[game]
    turn = textwrap.indent(turn, " " * 8)
    source = _BOT.format(kit=kit, legal=legal, start=start, turn=turn)
    helpers.write_folder(folder, {"bot.py": source, "bot.toml": toml, "book": "x" * 999})
    bots = [Entrant("kit", folder=folder)]
    limits = Limits(memory_mb=256, restarts=0)
    made = replace(helpers.make_plan(game, bots, seeds, limits, **_SHORT[game]), **plan)
    results = list(play_set(replace(made, with_luck=False), sandbox=sandbox))
    own = [next(seat for seat in result.seats if seat.entrant == 0) for result in results]
    return own, [result.log for result in results]


def loads(seats):
    return [seat.stderr.count("loading") for seat in seats]


@pytest.mark.parametrize("game", helpers.GAMES)
def test_it_loads_once_a_rotation_and_carries_nothing_over(game, tmp_path):
    forked, logs = play(tmp_path, game, rotations=(0, 1))
    fresh, expected = play(tmp_path, game, toml="reusable = false", rotations=(0, 1))
    assert not any(seat.fault_count for seat in forked + fresh)
    assert (loads(forked), loads(fresh)) == ([1, 0, 1, 0], [1, 1, 1, 1])
    assert logs == expected
    assert forked[0].kept_start_seconds > 0 == fresh[0].kept_start_seconds


def test_a_bot_that_says_it_is_reusable_keeps_its_memory(tmp_path):
    seats, logs = play(tmp_path, toml="reusable = true")
    assert loads(seats) == [1, 0]
    assert logs[1] != play(tmp_path)[1][1]


def test_without_cgroups_a_fork_is_still_charged(tmp_path):
    turn = "if self.turns == 1:\n    while time.process_time() < 0.2: pass"
    sandbox = replace(require_sandbox(), cgroups=Cgroups())
    seats, _ = play(tmp_path, start="import time", turn=turn, sandbox=sandbox)
    assert loads(seats) == [1, 0]
    assert seats[1].cpu_seconds > 0.15


def rare(name, start, turn=""):
    return pytest.param(start, turn, id=name, marks=pytest.mark.long)


@pytest.mark.parametrize(
    ("start", "turn"),
    [
        pytest.param("", "open('notes', 'a').write('x')", id="a file in its folder"),
        pytest.param("import threading as t; t.Timer(999, print).start()", "", id="a thread"),
        rare("a file in its home", "", "open('/tmp/notes', 'a').write('x')"),
        rare("its place in a file", "book = open('book', 'rb', 0)", "book.read(1)"),
        rare("a nameless file", "f = open('f', 'wb', 0); os.remove('f')", "f.write(b'x')"),
        rare("an engine", "os.system('sleep 999 &')"),
        rare("a process left running", "", "if self.turns == 1: os.system('sleep 999 &')"),
        rare("a pipe", "os.pipe()"),
        rare("shared memory", "import mmap; table = mmap.mmap(-1, 9)"),
        rare("a timer", "import signal; signal.alarm(999)"),
        rare("no children to wait for", "import signal as s; s.signal(s.SIGCHLD, s.SIG_IGN)"),
        rare("much of its memory", "table = b'x' * (70 << 20)"),
        pytest.param("style = random.choice('ab')", "", id="a random choice as it loads"),
        rare("a whole table of random numbers", "random.getrandbits(32 * 624)"),
        rare("the same by NumPy, seeded", "import numpy.random as r; r.seed(1); r.rand(312)"),
        rare("a select.py", "open('select.py', 'w').write('def select(): 0'); import select"),
        rare("a choice by NumPy", "import numpy.random as r; r.randint(2)"),
        rare(
            "by a generator of NumPy's", "import numpy.random as r; (g := r.default_rng()).random()"
        ),
    ],
)
def test_what_a_fork_would_lose_or_leave_behind_costs_a_new_start(start, turn, tmp_path):
    seats, _ = play(tmp_path, start=start, turn=turn)
    assert [seat.fault_count for seat in seats] == [0, 0]
    assert loads(seats) == [1, 1]


_CHANGES_ITS_TABLE_AND_GROWS = """\
if self.turns == 1:
    table[::4096] = bytes(len(table) >> 12)
    for _ in range(170):
        seen.append(b"x" * (1 << 20))
        time.sleep(0.002)"""


@pytest.mark.parametrize("cgroups", [True, pytest.param(False, marks=pytest.mark.long)])
def test_a_bot_that_fits_its_memory_alone_also_fits_as_a_fork(cgroups, tmp_path):
    sandbox = require_sandbox() if cgroups else replace(require_sandbox(), cgroups=Cgroups())
    start = "import time; table = bytearray(b'x') * (40 << 20)"
    turn = f"{_CHANGES_ITS_TABLE_AND_GROWS}\n    print('parent', os.getppid())"
    seats, _ = play(tmp_path, start=start, turn=turn, sandbox=sandbox)
    assert [seat.fault_count for seat in seats] == [0, 0]
    assert "parent 2" in seats[0].stderr  # so it was a fork


_OF_NUMPY = "import numpy.random as r; own = r.default_rng()"
# What the kit reads of PyTorch, which is too large to install for a test.
_LIKE_TORCH = """import array, types
state = array.array("B", os.urandom(8))
torch = sys.modules["torch"] = types.ModuleType("torch")
torch.default_generator = types.SimpleNamespace(get_state=lambda: state)"""


@pytest.mark.parametrize(
    ("start", "turn"),
    [
        pytest.param("", "random.random()", id="Python's"),
        rare("its own", "import gc; own = random.Random(); gc.freeze()", "own.random()"),
        rare("NumPy's", _OF_NUMPY, "r.random()"),
        rare("its own of NumPy's", _OF_NUMPY, "own.random()"),
        rare("PyTorch's", _LIKE_TORCH, "[state.pop() for _ in range(8)]"),
    ],
)
def test_an_unseeded_generator_gives_each_match_other_numbers(start, turn, tmp_path):
    seats, _ = play(tmp_path, start=start, turn=f"if self.turns == 1: print('drew', {turn})")
    first, second = (seat.stderr.partition("drew")[2] for seat in seats)
    assert first != second
    assert [seat.fault_count for seat in seats] == [0, 0]


@pytest.mark.long
def test_a_seeded_generator_gives_each_match_the_seeds_numbers(tmp_path):
    turn = "if self.turns == 1: print('drew', random.random())"
    seats, _ = play(tmp_path, start="random.seed(1)", turn=turn)
    assert all(f"drew {Random(1).random()}" in seat.stderr for seat in seats)


@pytest.mark.long
def test_generators_that_it_does_not_use_are_no_hindrance(tmp_path):
    seats, _ = play(tmp_path, start=f"{_OF_NUMPY}\n{_LIKE_TORCH}\nimport secrets; r.seed(1)")
    assert loads(seats) == [1, 0]


def test_a_file_that_is_only_written_as_it_loads_is_no_hindrance(tmp_path):
    seats, _ = play(tmp_path, start="open('cache', 'w').write('x')", turn="open('cache').read()")
    assert loads(seats) == [1, 0]


@pytest.mark.parametrize(
    ("turn", "detail"),
    [
        ("sys.exit(3)", "exited with status 3"),
        ("os.kill(os.getpid(), 11)", "Segmentation fault"),
        ("table = b'x' * (150 << 20); os.system('sleep 0.3'); sys.exit(4)", "exited with status 4"),
        ("table = b'x' * (260 << 20)", "more than its 256 MiB"),
    ],
)
def test_a_forks_death_is_reported_as_the_bots(turn, detail, tmp_path):
    (seat,), _ = play(tmp_path, turn=turn, seeds=(1,))
    assert detail in seat.faults[0].detail
