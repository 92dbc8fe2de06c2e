"""For benchmarks of the `pdfe` command: run it as a user would."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of resident memory


def run_pdfe(*arguments: str | Path) -> Cost:
    """Run the command in a new process, from start-up to exit."""
    start, peak, cpu = time.perf_counter(), 0, 0.0
    command = [sys.executable, "-m", "pdfe_app.cli", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(process.stderr.read())
    return Cost(time.perf_counter() - start, cpu, peak / 1e6)
