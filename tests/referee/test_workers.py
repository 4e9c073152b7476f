import os
import signal
import time

import pytest

from hearts_referee.workers import WorkerDiedError, WorkerPool
from support import is_alive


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
