"""Worker processes on this machine.

Unlike `ProcessPoolExecutor`, a task here can report as it goes, a worker's death fails its own task
alone, and workers end the moment that their parent does, however it dies.
"""

from __future__ import annotations

import os
import pickle
import random
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from hearts_referee.errors import HostError

_Result = TypeVar("_Result")
_JOB_BYTES = 1 << 30  # a referee and four bots of ordinary size
# Read before a worker is kept to one of them, so that its own workers can spread out again.
_CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


class WorkerDiedError(HostError):
    """The process that was running a task ended without its result."""


def default_jobs(job_bytes: int = _JOB_BYTES) -> int:
    """As many tables as the cores and memory hold. At each, one process works at a time."""
    import psutil

    cores = len(_CORES) or os.cpu_count() or 1
    memory = psutil.virtual_memory().available
    # A container may have less of both than the machine shows.
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, int(quota) // int(period))
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return max(1, min(cores, memory // job_bytes))


class Pool(ThreadPoolExecutor):
    """An executor whose tasks run in other processes, each watched by one of its threads.

    Leaving its `with` block ends unfinished tasks.
    """

    @property
    def capacity(self) -> int:
        """How many tasks it can run at once, just now."""
        raise NotImplementedError

    def submit(self, task: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        return super().submit(self._run, partial(task, *args, **kwargs), None, None)

    def stream(
        self,
        task: Callable[[Any], _Result],
        report: Callable[[Any], object],
        deadline: float | None = None,
    ) -> Future[_Result]:
        """Run `task(send)`, for at most `deadline` seconds. What it sends goes to `report`."""
        return super().submit(self._run, task, report, deadline)

    def __exit__(self, *_: object) -> None:
        self.shutdown(cancel_futures=True)

    def _run(
        self,
        task: Callable[..., Any],
        report: Callable[[Any], object] | None,
        deadline: float | None,
    ) -> Any:
        raise NotImplementedError


class WorkerPool(Pool):
    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._workers: dict[subprocess.Popen[bytes], set[int]] = {}  # with the cores of each
        self._hiring = threading.Lock()
        self._closed = False

    @property
    def capacity(self) -> int:
        return self._jobs

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, running tasks are ended too."""
        super().shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        with self._hiring:
            self._closed = True
        for worker in list(self._workers):
            assert worker.stdin
            with suppress(OSError):
                worker.stdin.close()
        super().shutdown(wait=True)
        for worker in list(self._workers):
            self._bury(worker)

    def _run(
        self,
        task: Callable[..., Any],
        report: Callable[[Any], object] | None,
        deadline: float | None,
    ) -> Any:
        order = pickle.dumps((task, report is not None))
        worker = self._hire()
        began, alarm = time.monotonic(), threading.Timer(deadline or 0, worker.kill)
        if deadline:
            alarm.daemon = True
            alarm.start()
        try:
            kind, value = _converse(worker, order, report)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._bury(worker)
            if deadline and time.monotonic() - began >= deadline:
                raise WorkerDiedError(f"A worker was still busy after {deadline:.0f} s.") from None
            raise WorkerDiedError(f"A worker died (code {worker.returncode}).") from None
        finally:
            alarm.cancel()
        self._idle.put(worker)
        if kind == "error":
            raise value
        return value

    def _hire(self) -> subprocess.Popen[bytes]:
        with suppress(Empty):
            while (worker := self._idle.get_nowait()).poll() is not None:
                self._bury(worker)
            return worker
        with self._hiring:
            if self._closed:
                raise HostError("The workers have been shut down.")
            cores = self._cores_for_another()
            worker = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as w; w.work({cores})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the parent
            )
            self._workers[worker] = cores
        return worker

    def _cores_for_another(self) -> set[int]:
        """One of its own, since a table's processes take turns and waking an idle core is slow.

        But only in a pool that is to fill every core, so that commands side by side share evenly.
        """
        free = _CORES.difference(*self._workers.values())
        return {random.choice([*free])} if free and len(_CORES) == self._jobs else _CORES

    def _bury(self, worker: subprocess.Popen[bytes]) -> None:
        self._workers.pop(worker, None)
        with suppress(OSError), worker:
            worker.kill()


def _converse(
    worker: subprocess.Popen[bytes], order: bytes, report: Callable[[Any], object] | None
) -> tuple[str, Any]:
    """Give a worker its task, pass on its reports, and return its last word."""
    assert worker.stdin
    assert worker.stdout
    worker.stdin.write(order)
    worker.stdin.flush()
    while True:
        kind, value = pickle.load(worker.stdout)
        if not (report and kind == "report"):
            return kind, value
        report(value)


def work(cores: set[int]) -> None:
    """A worker's life: tasks come on standard input, and answers leave on standard output."""
    if cores:
        with suppress(OSError):  # the host has since taken that core away
            os.sched_setaffinity(0, cores)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    orders: SimpleQueue[tuple[Callable[..., Any], bool]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                orders.put(pickle.load(sys.stdin.buffer))
        except (EOFError, pickle.UnpicklingError):  # the parent died, perhaps in mid-sentence
            pass
        except Exception:
            traceback.print_exc()
        os._exit(0)  # each bot's watchdog does the rest

    def send(kind: str, value: object) -> None:
        try:
            answers.write(pickle.dumps((kind, value)))
            answers.flush()
        except BrokenPipeError:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        task, streams = orders.get()
        try:
            send("result", task(partial(send, "report")) if streams else task())
        except Exception as error:
            error.add_note("In the worker:\n" + traceback.format_exc())
            send("error", error)
