"""Where a ladder's matches are played: on this machine, or on a cluster."""

from __future__ import annotations

from collections.abc import Callable

from hearts_referee.errors import InputError, require_extra
from hearts_referee.workers import Pool, WorkerPool, default_jobs


def open_pool(jobs: int | None, cluster: str | None, tell: Callable[[str], object]) -> Pool:
    """Use it in a `with` block. On a cluster, bots are always sandboxed."""
    if cluster is None:
        return WorkerPool(jobs or default_jobs())
    if jobs:
        raise InputError("On a cluster, each `hearts cluster worker` takes its own --jobs.")
    require_extra("cluster", "distributed", "--cluster")
    from hearts_ladder.cluster.pool import ClusterPool

    return ClusterPool(cluster, tell)
