"""A sandboxed ladder of thinking bots: on one worker, on two, and on two through Dask with TLS."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tabulate import tabulate

from measure import BENCH, HEARTS, hearts


def start(stack, *arguments):
    process = subprocess.Popen([HEARTS, "cluster", *arguments], stderr=subprocess.PIPE, text=True)
    stack.callback(process.terminate)
    next(line for line in process.stderr if line.startswith(("The scheduler", "Joined")))


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["HEARTS_CERTIFICATE"] = str(folder / "keys" / "cluster.pem")
        bots = [folder / f"{name}.py" for name in "abcd"]
        for bot in bots:
            bot.write_text((BENCH / "bots" / "thinker.py").read_text())

        # Tables of equal length: with only four, the longest would otherwise decide the time.
        (rules := folder / "rules.toml").write_text("max_hands = 4")

        def ladder(*options):
            db = folder / f"{time.monotonic_ns()}.db"
            settings = "--cycles", 4, "--rules", rules, "--seed", 1, "--sandbox"
            return hearts("ladder", "run", *bots, "--db", db, *settings, *options).seconds

        hearts("doctor")  # which also makes the sandbox's runtime
        times = {"one worker": ladder("--jobs", 1), "two workers": ladder("--jobs", 2)}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        hearts("cluster", "certificate")
        start(stack, "scheduler", address)
        for _ in range(2):
            start(stack, "worker", address, "--jobs", "1")
        times["two Dask workers"] = ladder("--cluster", address)
    one, two = times["one worker"], times["two workers"]
    rows = [[name, seconds, one / seconds, two / seconds] for name, seconds in times.items()]
    print(tabulate(rows, ["", "seconds", "x one worker", "x two workers"], floatfmt=".2f"))
