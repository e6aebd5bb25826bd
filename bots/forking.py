"""Lets a kit bot load once for many matches, each of which a fork of the loaded bot plays.

The first process never plays, so every fork starts with the same memory, as a new process would.
This module checks for what a fork does not copy, or does not keep to itself. Linux only.
"""

import contextlib
import gc
import os
import stat
import sys
from collections.abc import Callable
from typing import Any, NoReturn

MOST_MB = "ARENA_FORK_MB"
"""The variable by which the sandbox allows forking: a quarter of the memory limit, which is the
most that the loaded bot may hold."""
OFFER = "arena_forks"
"""A key in the first reply of a bot that does fork."""
NEXT_MATCH = b'{"type":"arena_fork"}\n'
"""The referee's line after a match. A new fork sends it back, or else the bot exits."""

_WRITABLE = ("/bot", "/tmp")
_FASTEST_GROWTH = 4096
"""Megabytes a second: about as fast as one core can fill new memory."""
_ONLY_WAIT = """\
import os
status = os.waitstatus_to_exitcode(os.wait()[1])
os._exit(status if status >= 0 else 128 - status)
"""


class Fork:
    """The process that plays one match."""

    def __init__(self, parent: int, has_drawn: Callable[[], bool]) -> None:
        self._parent = parent
        self._has_drawn = has_drawn

    def end(self) -> NoReturn:
        """Makes way for the next one, unless that would draw the same random numbers again."""
        if not self._has_drawn():
            os.write(self._parent, b"1")
        os._exit(0)


def fork_for_each_match(requests: int, replies: int) -> Fork | None:
    """Returns in each fork. Returns None, in the first process, if forking could change its play.

    The arguments are the descriptors of the protocol.
    """
    try:
        if MOST_MB not in os.environ or not _is_safe((requests, replies, 2)):
            return None
        generators = _generators()
        if any(map(_has_been_used, generators)):
            return None
        at_first = _shared_state()
    except Exception:  # such as with no /proc, an old NumPy, or a signal.py of the bot's own
        return None
    # Python would seed a fork's `random` afresh, though the bot may have seeded it.
    random = sys.modules.get("random")
    chance = random.getstate() if random and hasattr(random, "getstate") else None
    has_drawn = _watch(generators)
    gc.freeze()  # a collection would copy every page that holds an object
    greeting = b""
    while True:
        heard, told = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        if not (child := os.fork()):
            os.close(heard)
            if random and chance:
                random.setstate(chance)
            os.write(replies, greeting)
            return Fork(told, has_drawn)
        os.close(told)
        _give_way_if_it_grows(child, heard)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        try:
            with open(heard, "rb", buffering=0) as pipe:
                finished = pipe.read(1)
            if not finished or _shared_state() != at_first:
                break
        except OSError:
            break
        greeting = NEXT_MATCH
    os._exit(status if status >= 0 else 128 - status)


def _is_safe(streams: tuple[int, ...]) -> bool:
    """Whether it is one thread alone in its sandbox, which shares only files with a fork."""
    import select
    import signal

    with open("/proc/self/status") as status, open("/proc/self/maps") as maps:
        figures = dict(line.partition(":")[::2] for line in status)
        shares_memory = any(line.split()[1] in ("rw-s", "rwxs") for line in maps)
    ours = {os.fstat(stream).st_ino for stream in streams}
    timers = (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF)
    return (
        int(figures["VmRSS"].split()[0]) >> 10 <= int(os.environ[MOST_MB])
        and int(figures["Threads"]) == 1
        and _processes() == {1, os.getpid()}
        and not shares_memory
        and hasattr(select, "poll")  # the bot may have a select.py of its own
        and all(
            stat.S_ISREG(file.st_mode) or stat.S_ISCHR(file.st_mode) or file.st_ino in ours
            for file in _open_files().values()
        )
        and signal.getsignal(signal.SIGCHLD) == signal.SIG_DFL
        and not any(signal.getitimer(timer)[0] for timer in timers)
    )


def _give_way_if_it_grows(child: int, heard: int) -> None:
    """Returns as the fork ends. If it takes half of the memory limit first, frees all of ours.

    The limit counts this process too, and a bot that fits alone must not fail because of it.
    """
    import select

    quarter = int(os.environ[MOST_MB])
    while (held := _held_by_others() >> 20) <= 2 * quarter:
        if select.select([heard], [], [], (3 * quarter - held) / _FASTEST_GROWTH)[0]:
            return
        if os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            return
    os.set_inheritable(heard, True)
    os.execv(sys.executable, [sys.executable, "-IS", "-c", _ONLY_WAIT])


def _held_by_others() -> int:
    """Bytes in the sandbox's other processes, and in its files, which are in memory too."""
    pages = 0
    for process in _processes() - {os.getpid()}:
        with contextlib.suppress(OSError), open(f"/proc/{process}/statm", "rb") as figures:
            pages += int(figures.read().split()[1])
    disks = [disk for disk in map(os.statvfs, _WRITABLE) if not disk.f_flag & os.ST_RDONLY]
    files = sum((disk.f_blocks - disk.f_bfree) * disk.f_frsize for disk in disks)
    return pages * os.sysconf("SC_PAGE_SIZE") + files


def _generators() -> list[Any]:
    """The random generators of Python and NumPy that exist now."""
    homes = {"_random": "Random", "numpy.random": "BitGenerator"}
    kinds = tuple(getattr(sys.modules[home], homes[home]) for home in homes if home in sys.modules)
    gc.unfreeze()  # or the list would leave out what the bot has frozen
    return [each for each in gc.get_objects() if issubclass(type(each), kinds)]


def _state_of(generator: Any) -> Any:
    """A tuple for one of Python's, and bytes for one of NumPy's."""
    if isinstance(generator, python := sys.modules["_random"].Random):
        return python.getstate(generator)
    import pickle

    return pickle.dumps(generator.state)


def _has_been_used(generator: Any) -> bool:
    """Since it was seeded. What the bot chose with it would then be the same in every fork."""
    if isinstance(state := _state_of(generator), tuple):
        return state[0] not in (0, 1 << 31)  # as a `SystemRandom` has it, and as seeding leaves it
    if generator.seed_seq is None:  # as after `numpy.random.seed`, which leaves the seed first
        table = generator.state["state"]["key"]
        unused = sys.modules["numpy.random"].RandomState(table[0]).get_state()[1]
        return bool((table != unused).any())
    return bool(state != _state_of(type(generator)(generator.seed_seq)))


def _watch(generators: list[Any]) -> Callable[[], bool]:
    """Gives a test of whether one of these, or PyTorch's default one, has been used since now.

    Nothing tells whether the bot has seeded one, so a fork may neither repeat it nor seed it anew.
    """
    of_torch = getattr(sys.modules.get("torch"), "default_generator", None)

    def states() -> object:
        return list(map(_state_of, generators)), of_torch and of_torch.get_state().tolist()

    at_first = states()
    return lambda: states() != at_first


def _shared_state() -> object:
    """All that a fork can leave behind: processes, files, and its places in open files."""
    opened = {
        number: (file.st_size, file.st_ctime_ns, os.lseek(number, 0, os.SEEK_CUR))
        for number, file in _open_files().items()
        if stat.S_ISREG(file.st_mode)
    }
    written = {}
    paths = list(_WRITABLE)
    for path in paths:
        file = os.lstat(path)
        if not stat.S_ISLNK(file.st_mode) and os.statvfs(path).f_flag & os.ST_RDONLY:
            continue
        written[path] = file.st_ino, file.st_size, file.st_ctime_ns
        if stat.S_ISDIR(file.st_mode):
            paths += [f"{path}/{name}" for name in os.listdir(path)]
    return _processes(), opened, written


def _processes() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def _open_files() -> dict[int, os.stat_result]:
    # The listing's own descriptor is among the names, and is closed by now.
    names = os.listdir("/proc/self/fd")
    return {int(n): os.fstat(int(n)) for n in names if os.path.lexists(f"/proc/self/fd/{n}")}
