"""Times an upload to its first rating on a new `hearts ladder serve`, with default settings.

    python bench/first_rating.py

Once as soon as the site answers, and again while slow bots are at every table.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import sqlalchemy as sa

from hearts_ladder.database import open_ladder
from hearts_ladder.hosting import accounts
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.schema import POSITIONS, matches
from hearts_referee.workers import default_jobs

HEARTS = str(Path(sys.executable).with_name("hearts"))
BOT = """
import time
from hearts_sdk import Bot, serve

class Mine(Bot):
    def pass_cards(self, view):
        return view.legal[-3:]

    def play(self, view):
        until = time.process_time() + {seconds}
        while time.process_time() < until:
            pass
        return view.legal[0]

serve(Mine)  # {name}
"""
SLOW_SECONDS = 0.015


def wait(condition):
    while not (found := condition()):
        time.sleep(0.1)
    return found


def main(folder):
    place, log = folder / "ladder.db", folder / "log"
    command = [HEARTS, "ladder", "serve", "--db", place, "--port", "0"]
    began = time.monotonic()
    with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr) as server:
        try:
            url = wait(lambda: re.search(r"http://\S+", log.read_text()))[0]
            with httpx.Client(base_url=url, timeout=60) as client, open_ladder(place) as database:
                client.get("/healthz").raise_for_status()
                print(f"site up after {time.monotonic() - began:.1f} s", flush=True)
                measure(client, database)
        finally:
            server.terminate()
            print(log.read_text(), file=sys.stderr)


def measure(client, database):
    def standings():
        return {bot["name"]: bot for bot in client.get("/api/v1/standings").json()["bots"]}

    def upload(name, seconds=0):
        with database.writing() as connection:
            token = accounts.invite(connection, name, time.time())
        client.post(
            "/api/v1/submissions",
            files={"file": (f"{name}.py", BOT.format(seconds=seconds, name=name))},
            headers={"Authorization": f"Bearer {token}"},
        ).raise_for_status()

    def time_to_rating(name, when):
        began = time.monotonic()
        upload(name)
        wait(lambda: standings().get(name, {}).get("games"))
        took, load = time.monotonic() - began, os.getloadavg()[0]
        print(f"{when}: rated after {took:.1f} s (load {load:.1f})", flush=True)

    def slow_tables():
        slow = {bot["version_id"] for name, bot in standings().items() if name.startswith("slow")}
        query = sa.select(*matches.c[POSITIONS]).filter_by(state="pending", games=24)
        with database.reading() as connection:
            return sum(not slow.isdisjoint(table) for table in connection.execute(query))

    time_to_rating("first", "on a new ladder")
    # The quick bots rest, or they would keep half of the tables for themselves.
    with database.writing() as connection:
        change_settings(connection, target_games=28)
    for number in range(2 * default_jobs()):
        upload(f"slow{number}", SLOW_SECONDS)
    time_to_rating("second", "behind a crowd of slow uploads")
    wait(lambda: slow_tables() >= default_jobs())
    time_to_rating("third", "with slow bots at every table")
    print("faults:", sum(bot["faults"] for bot in standings().values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
