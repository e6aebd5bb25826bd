"""A process group that is killed when the process that made it ends, however it ends.

bubblewrap's `--die-with-parent` holds only once a sandbox is set up. Before that, its child waits
for ever for a parent that has died, and as the first process of a pid namespace it ignores all
that the kernel could send it. Only SIGKILL from a process outside ends it. So the group's leader is
a shell that reads a pipe, which the kernel closes at our death, and then kills the group.
"""

import contextlib
import os
import signal
import subprocess
import threading
from collections import Counter
from collections.abc import Iterator

_LEADER = "trap '' HUP INT TERM; read -r line; kill -s KILL 0"


class ProcessGroup:
    """Start processes with its `group` as their `process_group`, and call `close` when done."""

    def __init__(self) -> None:
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", _LEADER], stdin=subprocess.PIPE, env={}, cwd="/", process_group=0
        )
        self.group = self._leader.pid

    @property
    def is_led(self) -> bool:
        """False too in a fork of the process that made it."""
        return self._leader.poll() is None

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._leader.communicate()


_lock = threading.Lock()
_users: Counter[ProcessGroup] = Counter()


@contextlib.contextmanager
def shared_group() -> Iterator[int]:
    """One group for all who ask while it is in use, which saves each a shell. The last kills it."""
    with _lock:
        group = next((each for each in _users if each.is_led), None) or ProcessGroup()
        _users[group] += 1
    try:
        yield group.group
    finally:
        with _lock:
            _users[group] -= 1
            if not _users[group]:
                del _users[group]
                group.close()
