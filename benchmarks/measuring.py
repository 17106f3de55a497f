"""The cost of a whole process, children included. Needs a POSIX system."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

SYMBAYES = [sys.executable, "-m", "symbayes"]


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s CPU, {self.wall:.2f} s wall, {self.megabytes:.0f} MB"


def measured(command: list[str], repeats: int = 1) -> Cost:
    """The run with the median CPU time, each in an empty folder. Memory is the largest process's peak."""
    return sorted((_once(command) for _ in range(repeats)), key=lambda cost: cost.cpu)[repeats // 2]


def _once(command: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, status
        output.seek(0)
        printed = output.read().decode(errors="replace")
    if status:
        raise SystemExit(f"{' '.join(command)} failed:\n{printed[-2000:]}")
    per_megabyte = 1024 * (1024 if sys.platform == "darwin" else 1)
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / per_megabyte, printed)
