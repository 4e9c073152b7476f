"""The coordinator's ceiling: matches a second when playing them takes no time.

Each match of a 200-bot ladder gets the result of one real 24-game match, so that the rows written
are of the real size. The Dask rows add the time that a task with a result of that size takes
through a scheduler and a worker, all three in this one process, so they err on the low side.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from distributed import LocalCluster
from tabulate import tabulate

from hearts_ladder import job, runner
from hearts_ladder.cluster.pool import ClusterPool
from hearts_ladder.match import Match
from hearts_referee.program import find_bot
from hearts_referee.spec import MatchSpec
from measure import BENCH, LOWEST

sys.path.append(str(BENCH.parent / "tests"))
from postgres import running_server
from simulated_ladder import made_up_result, new_ladder, plan

MATCHES = 600
SPEC = MatchSpec((find_bot(LOWEST),) * 4, b"secret", 24)


def matches_per_second(place, executor):
    database = new_ladder(place, [f"bot{number}" for number in range(200)])
    jobs = [job.Job(match, SPEC, (1,) * 4) for match in plan(database, games=24)[:MATCHES]]
    began = time.perf_counter()
    runner.Runner(database, executor, in_flight=16).run(jobs)
    return MATCHES / (time.perf_counter() - began)


def instant(task, progress=None):
    return replace(made_up_result(task), records=real.records)


if __name__ == "__main__":
    real = job.play(job.Job(Match("real", "main", 0, 0, 24, (1, 2, 3, 4)), SPEC, (1,) * 4))
    runner.play = instant
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with tempfile.TemporaryDirectory() as folder, running_server() as server:
        with ThreadPoolExecutor(1) as executor:
            places = {"SQLite": Path(folder, "a.db"), "PostgreSQL": server.new_database(folder)}
            rates = {name: matches_per_second(place, executor) for name, place in places.items()}
        with (
            LocalCluster(n_workers=1, threads_per_worker=4, processes=False, **loopback) as cluster,
            ClusterPool(cluster.scheduler_address, print) as pool,
        ):
            pool.submit(bytes, 1).result()
            began = time.perf_counter()
            for task in [pool.submit(bytes, len(real.records)) for _ in range(MATCHES)]:
                task.result()
            each = (time.perf_counter() - began) / MATCHES
    rates |= {f"{name}, with Dask": 1 / (1 / rate + each) for name, rate in rates.items()}
    thinking = real.seconds + 24 * 480 * 0.005
    rows = [[name, rate, rate * real.seconds, rate * thinking] for name, rate in rates.items()]
    print(f"A match of trivial bots takes {real.seconds:.1f} s.")
    headers = ["", "matches/s", "cores fed, trivial bots", "cores fed, 5 ms bots"]
    print(tabulate(rows, headers, floatfmt=".0f"))
