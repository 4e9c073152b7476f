"""What the benchmarks share: timing whole commands, and the baseline."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

BENCH = Path(__file__).resolve().parent
HEARTS = str(Path(sys.executable).with_name("hearts"))
LOWEST = str(BENCH / "bots" / "lowest.py")


@dataclass(frozen=True)
class Run:
    seconds: float
    busy: float
    """The share of the machine's CPU that was in use meanwhile."""
    peak_mb: float
    """Of the largest single process."""
    stdout: str

    @property
    def json(self):
        return json.loads(self.stdout)


def run(*command, **options):
    psutil.cpu_percent()
    began = time.perf_counter()
    process = subprocess.Popen(map(str, command), stdout=subprocess.PIPE, text=True, **options)
    stdout = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed:\n{stdout}")
    return Run(
        time.perf_counter() - began, psutil.cpu_percent() / 100, usage.ru_maxrss / 1024, stdout
    )


def hearts(*arguments, **options):
    return run(HEARTS, *arguments, **options)


def baseline_hands_per_second(games_each=200):
    """The pipe referee, one pinned copy on each core, timed as whole commands."""
    began = time.perf_counter()
    command = [sys.executable, BENCH / "pipe_referee.py", str(games_each)]
    copies = [
        subprocess.Popen([*command, str(core)], stdout=subprocess.PIPE)
        for core in os.sched_getaffinity(0)
    ]
    hands = sum(int(copy.communicate()[0]) for copy in copies)
    return hands / (time.perf_counter() - began)
