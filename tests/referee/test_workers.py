import os
import signal
import time

import pytest

from hearts_referee.workers import WorkerDiedError, WorkerPool
from support import is_alive, unavailable


def test_a_death_or_an_error_fails_its_own_task_alone():
    with WorkerPool(2) as pool:
        tasks = [pool.submit(os._exit, 3), pool.submit(int, "x"), pool.submit(int, "7")]
        with pytest.raises(WorkerDiedError, match="code 3"):
            tasks[0].result()
        with pytest.raises(ValueError, match="invalid literal"):
            tasks[1].result()
        assert tasks[2].result() == 7


def test_leaving_the_pool_ends_running_tasks():
    with WorkerPool(1) as pool:
        worker = pool.submit(os.getpid).result()
        pool.submit(time.sleep, 1000)
    assert not is_alive(worker)


def test_a_task_past_its_deadline_is_ended_and_the_pool_goes_on():
    with WorkerPool(1) as pool:
        os.kill(pool.submit(os.getpid).result(), signal.SIGSTOP)
        stuck = pool.stream(repr, print, deadline=1)
        with pytest.raises(WorkerDiedError, match="still busy after 1 s"):
            stuck.result()
        assert pool.submit(int, "7").result() == 7


@pytest.fixture
def cores():
    if not hasattr(os, "sched_getaffinity"):
        unavailable("a system that can keep a process to one core")
    return sorted(os.sched_getaffinity(0))


def cores_of_each(pool):
    """Gives every worker a task at once, and asks each which cores it may use."""
    report = "__import__('time').sleep(0.2) or sorted(__import__('os').sched_getaffinity(0))"
    return sorted(
        task.result() for task in [pool.submit(eval, report) for _ in range(pool.capacity)]
    )


def test_workers_keep_to_a_core_each_only_if_every_core_gets_one(cores):
    with WorkerPool(len(cores)) as pool:
        assert cores_of_each(pool) == [[core] for core in cores]
        assert pool.submit(os._exit, 1).exception()
        assert cores_of_each(pool) == [[core] for core in cores]
    with WorkerPool(len(cores) + 1) as pool:
        assert cores_of_each(pool) == [cores] * (len(cores) + 1)


def test_a_workers_own_workers_spread_out_again(cores):
    inner = f"__import__('hearts_referee.workers').workers.WorkerPool({len(cores) + 1})"
    with WorkerPool(len(cores)) as pool:
        task = pool.submit(eval, f"{inner}.submit(__import__('os').sched_getaffinity, 0).result()")
        assert sorted(task.result()) == cores
