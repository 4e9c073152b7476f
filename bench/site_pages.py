"""How fast every page answers while matches run, and whether simultaneous uploads are all kept.

It starts `hearts ladder serve` with default settings on a ladder from bench/site_ladder.py, and
begins once a real match has ended. Each reader is signed in and has a connection of its own. It
asks for the pages in a shuffled order, about a random bot, match or game each time, and waits a
random time between them (exponential, with a mean of --pause). A time runs from sending the request
to the last byte. No request is left out, so caches start cold. Run it as root, as `serve` is.

usage: python bench/site_pages.py FOLDER [--readers 20] [--seconds 60] [--pause 0.5] [--uploads 50]
"""

import argparse
import http.client
import json
import os
import random
import re
import subprocess
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
from tabulate import tabulate

PAGES = (
    *("/", "/standings.csv", "/bots/{bot}", "/bots/{bot}/head-to-head", "/bots/{own}/logs"),
    *("/matches", "/matches?bot={bot}&before={match}", "/matches/{match}"),
    *("/matches/{match}/games/{game}", "/rules", "/enter", "/join", "/signin", "/api"),
    *("/account", "/submissions/{submission}", "/healthz"),
    *("/api/v1/standings", "/api/v1/bots/{bot}", "/api/v1/matches/{match}/records"),
)
UPLOAD_BYTES = 10**6


@contextmanager
def serving(folder):
    log = folder / "serve.log"
    command = [Path(sys.executable).with_name("hearts"), "ladder", "serve", "--port", "0"]
    with log.open("w") as output, subprocess.Popen(command, cwd=folder, stderr=output) as server:
        try:
            while not (found := re.search(r"http://[\d.:]+", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            with httpx.Client(base_url=f"{found[0]}/api/v1", timeout=300) as client:
                yield client
        finally:
            server.terminate()


def games_played(client):
    return client.get("standings").json()["games"]


def read_pages(client, owner, bots, matches, options, seed):
    rng, times = random.Random(seed), []
    site = http.client.HTTPConnection(client.base_url.host, client.base_url.port)
    end = time.monotonic() + options.seconds
    with closing(site):
        while True:
            for page in rng.sample(PAGES, len(PAGES)):
                pause = rng.expovariate(1 / options.pause) if options.pause else 0
                if pause > 4:  # the server drops idle connections, and a browser would dial again
                    site.close()
                time.sleep(pause)
                if time.monotonic() > end:
                    return times
                about = {"bot": rng.randint(1, bots), "match": rng.randint(1, matches)}
                path = page.format(
                    **about,
                    game=rng.randint(1, 4),
                    own=owner["bot"],
                    submission=owner["submission"],
                )
                began = time.perf_counter()
                site.request("GET", path, headers={"Cookie": f"hearts={owner['token']}"})
                answer = site.getresponse()
                answer.read()
                times.append((page, 1e3 * (time.perf_counter() - began)))
                assert answer.status == 200, (path, answer.status)


def time_pages(client, owners, options):
    before, bots = games_played(client), len(client.get("standings").json()["bots"])
    matches = client.get("matches").json()[0]["id"] * 9 // 10  # all of these have ended
    with ThreadPoolExecutor(options.readers) as pool:
        readers = [
            pool.submit(read_pages, client, owner, bots, matches, options, seed)
            for seed, owner in enumerate(owners[: options.readers])
        ]
    times = defaultdict(list)
    for page, taken in (each for reader in readers for each in reader.result()):
        times[page].append(taken)
        times["all"].append(taken)
    rows = [[p, len(times[p]), *np.percentile(times[p], [50, 95, 100])] for p in (*PAGES, "all")]
    print(tabulate(rows, ["page", "requests", "median ms", "95% ms", "most ms"], floatfmt=".1f"))
    print(
        f"{options.readers} readers, pausing {options.pause:g} s: "
        f"{len(times['all']) / options.seconds:.0f} pages a second. {bots} bots and {before:,} "
        f"games; {games_played(client) - before:,} more were played meanwhile."
    )


def upload_at_once(client, owners):
    """Each upload must be accepted, and then be there byte for byte."""
    together = threading.Barrier(len(owners))

    def upload(owner):
        content = b"# " + random.randbytes(UPLOAD_BYTES // 2).hex().encode()
        signed = {"Authorization": f"Bearer {owner['token']}"}
        together.wait()
        began = time.perf_counter()
        answer = client.post("submissions", files={"file": ("bot.py", content)}, headers=signed)
        taken = time.perf_counter() - began
        source = f"submissions/{answer.json().get('id')}/source"
        return client.get(source, headers=signed).content == content, taken

    with ThreadPoolExecutor(len(owners)) as pool:
        kept, times = zip(*pool.map(upload, owners), strict=True)
    for owner in owners:  # so that the next run finds the ladder as this one did
        client.post("account/versions/1", headers={"Authorization": f"Bearer {owner['token']}"})
    print(f"{sum(kept)} of {len(owners)} uploads of 1 MB kept; the last took {max(times):.1f} s.")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    for name, default in {"readers": 20, "seconds": 60.0, "pause": 0.5, "uploads": 50}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    owners = json.loads((options.folder / "owners.json").read_text())
    with serving(options.folder) as client:
        with suppress(OSError):  # real readers do not queue behind the host's bots for a core
            os.nice(-10)
            os.setsid()
            Path("/proc/self/autogroup").write_text("-10")
        before = games_played(client)
        while games_played(client) == before:
            time.sleep(0.5)
        time_pages(client, owners, options)
        if options.uploads:
            upload_at_once(client, owners[-options.uploads :])


if __name__ == "__main__":
    main()
