"""The coordinator's end of a cluster."""

from __future__ import annotations

import logging
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client, Future
from distributed.versions import VersionMismatchWarning

from hearts_ladder.cluster import errand
from hearts_ladder.cluster.link import Link
from hearts_referee.errors import HostError
from hearts_referee.text import one_line
from hearts_referee.workers import Pool, WorkerDiedError

_MOST_TASKS = 4096  # threads are made only as they are needed
_LOOK_SECONDS = 0.5
_PLAIN_TASK_SECONDS = 3600  # a build and a check


class ClusterPool(Pool):
    """Gives each task to a free thread of a worker that has been found fit.

    Tasks are pinned to their worker, so Dask never retries one unseen or hands it to a worker
    that has not been tested: a lost worker fails its tasks, and the runner tries them again.
    """

    def __init__(self, address: str, tell: Callable[[str], object]) -> None:
        super().__init__(_MOST_TASKS)
        # Whatever matters reaches us as an error, which we put in our own words.
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        warnings.simplefilter("ignore", VersionMismatchWarning)
        self._link, self._tell = Link.from_text(address), tell
        self._client = self._connect()
        self._changed = threading.Condition()
        self._fit: dict[str, int] = {}  # by address, its threads
        self._busy: Counter[str] = Counter()
        self._trials: dict[str, Future[Any] | None] = {}  # None once judged
        self._closed = threading.Event()
        self._look()
        if not self._trials:
            tell(f"Waiting for workers. On each machine: hearts cluster worker {address}")
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def capacity(self) -> int:
        with self._changed:
            return sum(self._fit.values())

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        self._closed.set()
        super().shutdown(wait=True)
        with suppress(Exception):  # the scheduler may be gone
            self._client.close(timeout=2)

    def _connect(self) -> Client:
        security = self._link.security()
        try:
            return Client(str(self._link), security=security, set_as_default=False, timeout=5)
        except OSError as error:
            raise HostError(
                f"Cannot reach the scheduler at {self._link}: {error.__cause__ or error}. Is "
                "`hearts cluster scheduler` running there, with the same certificate?"
            ) from None

    def _watch(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            try:
                self._look()
            except Exception:  # Dask has many ways to say that the scheduler is gone
                self._tell(f"Lost the scheduler at {self._link}. Waiting for it to return.")
                self._keep_only({})
                with suppress(Exception):
                    self._client.close(timeout=2)
                while not self._closed.wait(_LOOK_SECONDS):
                    with suppress(HostError):
                        self._client = self._connect()
                        break

    def _look(self) -> None:
        """Notes who has gone, and tests whoever is new."""
        present: dict[str, int] = self._client.nthreads(callback_timeout=30)
        self._keep_only(present)
        for address, threads in present.items():
            if address not in self._trials:
                self._trials[address] = self._send(address, errand.objection, errand.code_version())
            elif (trial := self._trials[address]) and trial.done():
                self._trials[address] = None
                self._judge(address, threads, trial)

    def _judge(self, address: str, threads: int, trial: Future[Any]) -> None:
        try:
            reason = trial.result(timeout=30)
        except Exception as error:
            reason = f"it could not run our test: {error!r}"
        if reason:
            self._tell(f"The worker {address} gets no work: {one_line(reason, 600)}")
            return
        self._tell(f"The worker {address} has joined.")
        with self._changed:
            self._fit[address] = threads
            self._changed.notify_all()

    def _keep_only(self, present: dict[str, int]) -> None:
        for address in self._trials.keys() - present.keys():
            del self._trials[address]
            with self._changed:
                if self._fit.pop(address, None):
                    self._tell(f"The worker {address} has left.")

    def _run(
        self,
        task: Callable[..., Any],
        report: Callable[[Any], object] | None,
        deadline: float | None,
    ) -> Any:
        packed, folders = errand.pack(task)
        address = self._take_worker()
        try:
            parcels: dict[str, errand.Parcel] = {}
            while True:
                arguments = packed, list(folders), parcels, bool(report), deadline
                answer = self._ask(address, arguments, (deadline or _PLAIN_TASK_SECONDS) + 60)
                if not isinstance(answer, errand.Lacking):
                    return answer
                parcels = {version: errand.parcel(folders[version]) for version in answer.hashes}
        finally:
            with self._changed:
                self._busy[address] -= 1
                self._changed.notify()

    def _take_worker(self) -> str:
        with self._changed:
            while not self._closed.is_set():
                free = {each: room - self._busy[each] for each, room in self._fit.items()}
                address = max(free, key=free.__getitem__, default="")
                if free.get(address, 0) > 0:
                    self._busy[address] += 1
                    return address
                self._changed.wait(_LOOK_SECONDS)
        raise HostError("The cluster has been shut down.")

    def _send(self, address: str, call: Callable[..., Any], *arguments: object) -> Future[Any]:
        # Bound in advance, or Dask would search the arguments for keys of other tasks.
        bound = partial(call, *arguments)
        future: Future[Any] = self._client.submit(bound, workers=[address], pure=False)
        return future

    def _ask(self, address: str, arguments: tuple[object, ...], seconds: float) -> Any:
        ends, done = time.monotonic() + seconds, threading.Event()
        future = self._send(address, errand.run_errand, *arguments)
        future.add_done_callback(lambda _: done.set())
        try:
            while address in self._fit and not self._closed.is_set():
                if time.monotonic() > ends:
                    raise WorkerDiedError(f"{address} was still busy after {seconds:.0f} s.")
                if done.wait(_LOOK_SECONDS):
                    # Fetching the result can itself stall, if its worker has just gone.
                    with suppress(TimeoutError):
                        return future.result(timeout=5)
        except CancelledError:
            pass
        finally:
            with suppress(Exception):
                future.release()
        raise WorkerDiedError(f"The worker {address} was lost.")
