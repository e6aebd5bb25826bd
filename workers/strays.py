"""Ends the sandboxes that a killed worker had only half started.

bubblewrap's child ties its life to its parent's only once it is set up. Until then it waits for a
word from that parent, and for ever if the parent has died.
"""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_PATIENCE_SECONDS = 4


class Strays:
    """Makes this process the parent of all orphans among its descendants."""

    def __init__(self) -> None:
        self._earlier = _children()
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))

    def clear(self, wanted: Collection[int] = ()) -> bool:
        """Kills the sandboxes among its children, and reaps those that have ended. False if there
        was no sandbox.
        """
        found = False
        for pid in _children() - self._earlier - set(wanted):
            with suppress(OSError):
                if Path(f"/proc/{pid}/comm").read_bytes() == b"bwrap\n":
                    found = True
                    os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, os.WNOHANG)
        return found

    def clear_all(self) -> None:
        """A sandbox is two processes, and the inner one comes to us only when the outer is gone."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.clear() and time.monotonic() < deadline:
            time.sleep(0.01)


def _children() -> set[int]:
    try:
        return set(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_bytes().split()))
    except OSError:
        return set()
