"""The sandbox proper: namespaces by bubblewrap, a seccomp filter, cgroups and rlimits.

bubblewrap reports its child and holds it still. The limits are put on that child from outside,
and only then is it let go, so no code of the bot's ever runs without them.
"""

import contextlib
import os
import re
import resource
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tile_arena.arena.core.contract import Failure
from tile_arena.bots import forking
from tile_arena.workers.sandbox import syscalls
from tile_arena.workers.sandbox.cgroups import Cgroups, Group
from tile_arena.workers.sandbox.pipes import PipeProcess, read_ready, wait_readable
from tile_arena.workers.sandbox.private_folder import PrivateFolder, copy_files, plan_private_folder
from tile_arena.workers.sandbox.process import PROCESS_LIMIT, Ending, Process, Program
from tile_arena.workers.sandbox.process_tree import ProcessTree
from tile_arena.workers.sandbox.root import Root, root_of
from tile_arena.workers.sandbox.runtime import BOT, PACKAGES, SCRATCH, packages_of

NAMESPACES = ("user", "pid", "net", "ipc", "uts", "cgroup-try")
OWN_UIDS = 0x70000000
"""A bot's uid is this plus its first process's id. No distribution hands this range out."""
_INNER_UID = 65000
_PATIENCE = 120
"""Seconds for the kernel to start or clear away a sandbox."""
_SETUP_TICK = 0.004
_CHILD = re.compile(rb'"child-pid": *(\d+)')


@dataclass(frozen=True)
class Bubblewrap:
    """`workers.sandbox.host` fills this in with what the host offers."""

    program: str
    seccomp: bytes
    cgroups: Cgroups
    setsid: str
    """Gives the bot a session of its own. bubblewrap's `--new-session` would also take the
    sandbox's first process out of its `ProcessGroup`."""
    setpriv: str | None = None
    """Set when we are root, and so can give the bot another uid."""
    shared_uid: int | None = None
    """The one uid for all bots, in a container that has no range for `OWN_UIDS`."""
    proc: bool = True
    sized_scratch: bool = True
    namespaces: tuple[str, ...] = NAMESPACES
    confined: bool = True

    @property
    def own_uids(self) -> bool:
        return self.setpriv is not None and self.shared_uid is None

    @property
    def summary(self) -> str:
        groups = self.cgroups
        parts = {"CPU": groups.cpu, "memory": groups.memory, "processes": groups.pids}
        covered = ", ".join(name for name, folder in parts.items() if folder)
        limits = f"cgroups ({covered})" if covered else "rlimits"
        if covered and not all(parts.values()):
            limits += " and rlimits"
        return f"bubblewrap, seccomp, {limits}" + (", a uid for each bot" if self.own_uids else "")

    def start(self, program: Program) -> Process:
        return _SandboxedProcess(self, program)

    def arguments(self, program: Program, root: Root, plan: PrivateFolder | None) -> list[str]:
        """What the bot sees and what it runs."""
        runtime = program.runtime
        words = [f"--unshare-{name}" for name in self.namespaces]
        words += ["--die-with-parent", "--hostname", "bot", "--cap-drop", "ALL"]
        size = ["--size", str(program.scratch_mb << 20)] if self.sized_scratch else []
        words += ["--ro-bind", root.folder, "/", *size, "--perms", "1777", "--tmpfs", SCRATCH]
        words += root.mounts
        if (packages := packages_of(program.folder.absolute())).is_dir():
            words += ["--ro-bind", str(packages), PACKAGES]
        if self.proc:
            # Read-only, or a bot could take its sandbox's first process over through /proc/1/mem.
            words += ["--proc", "/proc", "--remount-ro", "/proc"]
        elif runtime.mounts:
            # The loader cannot ask /proc for the interpreter's $ORIGIN, where its libraries are.
            words += ["--setenv", "LD_ORIGIN_PATH", str(runtime.mounts[0][1].parent)]
        words += [*_folder_view(Path(os.path.abspath(program.folder)), plan, size), "--chdir", BOT]
        # The environment goes by argument: bubblewrap's own must not heed a bot's PATH.
        variables = runtime.environment(program.folder)
        if program.may_fork:
            variables[forking.MOST_MB] = str(program.memory_mb // 4)
        for name, value in variables.items():
            words += ["--setenv", name, value]
        command = (self.setsid, "--", *program.command)
        if not self.setpriv:
            return [*words, "--uid", "1000", "--gid", "1000", "--", *command]
        # Root sets the sandbox up, since no other uid may reach a Python or a bot under /root.
        for capability in ("CAP_SETUID", "CAP_SETGID", "CAP_SETPCAP"):
            words += ["--cap-add", capability]
        drop = [f"--reuid={_INNER_UID}", f"--regid={_INNER_UID}", "--clear-groups"]
        drop += ["--inh-caps=-all", "--bounding-set=-all"]
        return [*words, "--", self.setpriv, *drop, "--", *command]


def _folder_view(folder: Path, plan: PrivateFolder | None, size: list[str]) -> list[str]:
    """The mounts of the bot's own folder. `copy_files` completes it."""
    if plan is None:
        return ["--ro-bind", str(folder), BOT]
    words = [*size, "--perms", "0777", "--tmpfs", BOT]
    for path in plan.folders:
        words += ["--perms", "0777", "--dir", f"{BOT}/{path}"]
    for path in plan.shared:
        words += ["--ro-bind", str(folder / path), f"{BOT}/{path}"]
    return words


class _SandboxedProcess(PipeProcess):
    def __init__(self, sandbox: Bubblewrap, program: Program) -> None:
        super().__init__()
        self._memory = program.memory_mb << 20
        self._sandbox = sandbox
        self._scratch = program.scratch_mb << 20
        self._head = -1
        self._status = b""
        try:
            plan = plan_private_folder(program.folder)
            # The kernel charges the copies to us, so the bot's limit makes room for them.
            memory = max(self._memory - (plan.copied_bytes if plan else 0), 0)
            self._group = Group(sandbox.cgroups, memory, PROCESS_LIMIT)
            self._cleanup.callback(self._group.remove)
            self._launch(program, plan)
        except BaseException as error:
            said = self._abandon()
            if isinstance(error, OSError):
                raise Failure(f"the sandbox did not start: {said or error}") from error
            raise
        self.clock = self._group.clock

    def _launch(self, program: Program, plan: PrivateFolder | None) -> None:
        sandbox, root = self._sandbox, root_of(program.runtime)
        with contextlib.ExitStack() as theirs:
            self._reports, reporter = os.pipe()
            self._cleanup.callback(os.close, self._reports)
            theirs.callback(os.close, reporter)
            os.set_blocking(self._reports, False)
            passed = {"--json-status-fd": reporter, "--block-fd": _gate()}
            self._cleanup.callback(os.close, passed["--block-fd"])
            if sandbox.setpriv:
                # bubblewrap leaves this descriptor open in the child, so it is standard input.
                passed |= {"--userns-block-fd": 0, "--info-fd": os.open(os.devnull, os.O_WRONLY)}
                theirs.callback(os.close, passed["--info-fd"])
            if sandbox.seccomp:
                passed["--seccomp"], feed = os.pipe()
                theirs.callback(os.close, passed["--seccomp"])
                with open(feed, "wb", buffering=0) as file:
                    file.write(sandbox.seccomp)
            options = [word for pair in passed.items() for word in map(str, pair)]
            command = [sandbox.program, *options, *sandbox.arguments(program, root, plan)]
            syscalls.randomise_addresses()
            self._spawn(command, tuple(fd for fd in passed.values() if fd))
        wait_readable(self._reports, _PATIENCE)
        self._status = read_ready(self._reports)
        if not (child := _CHILD.search(self._status)):
            raise OSError("bubblewrap named no child")
        pid = int(child[1])
        self._head = syscalls.pidfd_open(pid)
        self._cleanup.callback(os.close, self._head)
        self._tree = ProcessTree(pid)
        self._written = [f"/proc/{pid}/root{place}" for place in (SCRATCH, BOT)]
        owner = self._confine(pid)
        if plan and plan.copied:
            with self._entered(pid, root) as inside:
                copy_files(program.folder, plan, f"{inside}{BOT}", owner)
        os.write(passed["--block-fd"], b"1")

    @contextlib.contextmanager
    def _entered(self, pid: int, root: Root) -> Iterator[str]:
        """A path to the sandbox's root, once it is set up. Until then it has another root."""
        wanted, deadline = os.stat(root.folder), time.monotonic() + _PATIENCE
        while not wait_readable(self._head, _SETUP_TICK) and time.monotonic() < deadline:
            with contextlib.ExitStack() as stack:
                stack.callback(os.close, found := os.open(f"/proc/{pid}/root", os.O_PATH))
                if os.path.samestat(os.fstat(found), wanted):
                    yield f"/proc/self/fd/{found}"
                    return
        raise OSError("bubblewrap did not finish setting up")

    def _confine(self, pid: int) -> int:
        """Returns the bot's uid on the host, or -1 if that is ours."""
        sandbox = self._sandbox
        self._group.add(pid)
        # A core limit of 1 is the one that also stops a dump to a crash handler on the host.
        limits = {resource.RLIMIT_CORE: 1, resource.RLIMIT_NOFILE: 1024}
        limits[resource.RLIMIT_FSIZE] = self._scratch
        if not sandbox.cgroups.memory:
            limits[resource.RLIMIT_DATA] = self._memory
        if not sandbox.cgroups.pids:
            limits[resource.RLIMIT_NPROC] = PROCESS_LIMIT
        for which, wanted in limits.items():
            most = resource.getrlimit(which)[1]
            value = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
            resource.prlimit(pid, which, (value, value))
        if not sandbox.setpriv:
            return -1
        outer = sandbox.shared_uid or OWN_UIDS + pid
        for name in ("uid_map", "gid_map"):
            with open(f"/proc/{pid}/{name}", "wb", buffering=0) as file:
                file.write(b"0 0 %d\n%d %d 1\n" % (_INNER_UID, _INNER_UID, outer))
        os.write(self.stdin, b"1")  # the maps are written, so setting up may begin
        return outer

    def over_memory(self) -> bool:
        groups = self._sandbox.cgroups
        if groups.memory and groups.cpu:
            return self._group.out_of_memory()
        held = self._tree.survey()
        if groups.memory:
            return self._group.out_of_memory()
        return held + sum(map(self._used, self._written)) > self._memory

    def _used(self, path: str) -> int:
        try:
            disk = os.statvfs(path)
        except OSError:
            return 0
        # Until bubblewrap has changed its root, that path leads to a folder of the host's.
        is_scratch = disk.f_blocks * disk.f_frsize == self._scratch
        return (disk.f_blocks - disk.f_bfree) * disk.f_frsize if is_scratch else 0

    def pause(self, paused: bool) -> None:
        if not self._group.freeze(paused):
            super().pause(paused)

    def _kill(self) -> None:
        """When the first process of a pid namespace is gone, so are all the others."""
        if self._head >= 0:
            with contextlib.suppress(ProcessLookupError):
                syscalls.pidfd_kill(self._head)
            wait_readable(self._head, _PATIENCE)

    def _abandon(self) -> str:
        """Undoes half a launch, and returns what bubblewrap had to say."""
        with self._cleanup:
            if not self._popen:
                return ""
            self._popen.kill()
            self._kill()
            self._popen.wait()
            return read_ready(self.stderr).decode(errors="replace").strip()

    def end(self, said: bytearray) -> Ending:
        with self._cleanup:
            assert self._popen
            self.cpu()  # with no cgroup, the last chance to read it
            self._kill()
            status = self._popen.wait()
            said += read_ready(self.stderr)
            if status < 0:
                raise Failure(f"a sandbox was killed from outside, by signal {-status}")
            # bubblewrap reports an exit code only if it got as far as running the command.
            ran = b'"exit-code"' in self._status + read_ready(self._reports)
            if not ran and status != 128 + signal.SIGKILL:
                raise Failure(f"the sandbox did not start: {said.decode(errors='replace').strip()}")
            limited = bool(self._sandbox.cgroups.memory) and self._group.out_of_memory()
            return Ending(status, self.cpu(), limited, self._group.refused_a_process())


def _gate() -> int:
    """Both ends of a pipe in one descriptor, so that its reader cannot take our death for a go."""
    ends = os.pipe()
    try:
        return os.open(f"/proc/self/fd/{ends[0]}", os.O_RDWR)
    finally:
        for end in ends:
            os.close(end)
