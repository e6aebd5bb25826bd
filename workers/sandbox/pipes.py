"""A process behind non-blocking pipes and seen through /proc, as the sandbox runs it on Linux."""

import contextlib
import os
import select
import signal
import subprocess
from functools import partial

from tile_arena.workers.sandbox.process import Process, bytes_in_pipe
from tile_arena.workers.sandbox.process_group import shared_group
from tile_arena.workers.sandbox.process_tree import ProcessTree


class PipeProcess(Process):
    """The thread that starts it must outlive it."""

    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self._popen: subprocess.Popen[bytes] | None = None
        self._poll = select.poll()
        self._tree: ProcessTree

    def _spawn(self, command: list[str], fds: tuple[int, ...]) -> None:
        group = self._cleanup.enter_context(shared_group())
        with contextlib.ExitStack() as theirs:
            ends = []
            for ours in (1, 0, 0):
                pipe = os.pipe()
                self._cleanup.callback(os.close, pipe[ours])
                theirs.callback(os.close, pipe[1 - ours])
                os.set_blocking(pipe[ours], False)
                with contextlib.suppress(OSError):  # so that another uid may open /dev/stdin
                    os.fchmod(pipe[ours], 0o604 if ours else 0o602)
                ends.append((pipe[ours], pipe[1 - ours]))
            (self.stdin, stdin), (self.stdout, stdout), (self.stderr, stderr) = ends
            # In a group of its own, a signal to the worker's group is not a crash of the bot.
            self._popen = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env={},
                cwd="/",
                pass_fds=fds,
                process_group=group,
            )
        self.write = partial(os.write, self.stdin)
        self._poll.register(self.stdout, select.POLLIN)
        self._poll.register(self.stderr, select.POLLIN)

    def ready(self, seconds: float, writing: bool = False) -> list[int]:
        if writing:
            self._poll.register(self.stdin, select.POLLOUT)
        events = self._poll.poll(seconds * 1000)
        if writing:
            self._poll.unregister(self.stdin)
        return [stream for stream, _ in events if stream != self.stdin]

    def read(self, stream: int, most: int = 1 << 20) -> bytes:
        return read_ready(stream, most)

    def ignore_stderr(self) -> None:
        self._poll.unregister(self.stderr)

    def has_unread_input(self) -> bool:
        return bytes_in_pipe(self.stdin) > 0

    def cpu(self) -> float:
        return self.clock.seconds() if self.clock else self._tree.cpu()

    def members(self) -> list[int]:
        return self._tree.members()

    def busy(self) -> bool:
        return self._tree.busy()

    def pause(self, paused: bool) -> None:
        self._tree.signal(signal.SIGSTOP if paused else signal.SIGCONT)


def read_ready(descriptor: int, most: int = 1 << 20) -> bytes:
    """What a non-blocking pipe holds now."""
    try:
        return os.read(descriptor, most)
    except BlockingIOError:
        return b""


def wait_readable(descriptor: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(seconds * 1000))
