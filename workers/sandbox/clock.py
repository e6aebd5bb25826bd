"""A control group's CPU counter. It is read after every move, so its file stays open."""

import os


class CpuClock:
    """Reads v1's `cpuacct.usage`, or v2's `cpu.stat`. Its methods raise `OSError`."""

    def __init__(self, path: str, v2: bool) -> None:
        self.file = os.open(path, os.O_RDONLY)
        """Its first number is the count."""
        self.per_second = 1e6 if v2 else 1e9

    def seconds(self) -> float:
        line = os.pread(self.file, 32, 0).partition(b"\n")[0]
        return int(line.split()[-1]) / self.per_second

    def close(self) -> None:
        os.close(self.file)
