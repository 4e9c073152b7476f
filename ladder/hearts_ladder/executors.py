"""Where a ladder's matches are played: on this machine, or on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future
from typing import TypeVar

from hearts_referee.errors import HostError, InputError, require_extra
from hearts_referee.workers import Pool, WorkerPool, default_jobs

ATTEMPTS = 5  # at anything that fails through no fault of a bot
_Key = TypeVar("_Key")
_Result = TypeVar("_Result")


def open_pool(jobs: int | None, cluster: str | None, tell: Callable[[str], object]) -> Pool:
    """Use it in a `with` block. On a cluster, bots are always sandboxed."""
    if cluster is None:
        return WorkerPool(jobs or default_jobs())
    if jobs:
        raise InputError("On a cluster, each `hearts cluster worker` takes its own --jobs.")
    require_extra("cluster", "distributed", "--cluster")
    from hearts_ladder.cluster.pool import ClusterPool

    return ClusterPool(cluster, tell)


def persevere(
    executor: Executor, tasks: Mapping[_Key, Callable[[], _Result]]
) -> Iterator[tuple[_Key, Future[_Result]]]:
    """Yields each task's last attempt, in order. One that the host fails is tried again."""
    for key, attempt in [(key, executor.submit(task)) for key, task in tasks.items()]:
        for _ in range(ATTEMPTS - 1):
            if isinstance(attempt.exception(), HostError):
                attempt = executor.submit(tasks[key])
        yield key, attempt
