"""Makes a large hosted ladder without playing its games, for bench/site_pages.py.

Its bots are real and can play on. Its results are drawn from made-up strengths, each match at a
table of its own. Every match holds full records, copied from a few that were really played.

usage: python bench/site_ladder.py FOLDER [BOTS [GAMES]]
"""

import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from hearts_ladder import entries, schema
from hearts_ladder.database import Database
from hearts_ladder.hosting import accounts, notices, submissions
from hearts_ladder.hosting.field import add_upload, open_for_hosting
from hearts_ladder.hosting.match_logs import keep_match_log
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.job import Job, summed
from hearts_ladder.match import Match, Tally
from hearts_ladder.running_totals import add_tallies
from hearts_ladder.standings import read_standings
from hearts_ladder.totals import packed
from hearts_referee.program import read_program, sample_bot
from hearts_referee.snapshot import take_snapshot
from hearts_sdk import STANDARD
from ratings import BOARDS, many_totals

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from simulated_site import real_games

GAMES = 4 * BOARDS
REAL_MATCHES = 3


def enter(connection, database, number, scratch):
    """An account whose bot is a renamed `heuristic`. Returns what a reader needs to own it."""
    now, name = time.time(), f"bot-{number}"
    (scratch / "bot.toml").write_text(f'name = "{name}"\nrun = "python bot.py"\n')
    token = accounts.invite(connection, f"entrant {number}", now)
    account = accounts.authenticate(connection, token)
    content_hash = take_snapshot(read_program(scratch), database.files)
    version = add_upload(connection, account.id, name, content_hash, now)
    upload = submissions.submit(connection, account, b"#", f"{name}.zip", now)
    logs = dict.fromkeys(submissions.STEPS, "a line of output\n" * 50)
    passed = sa.update(schema.submissions).filter_by(id=upload.id)
    connection.execute(passed.values(state="active", version_id=version.id, logs=logs))
    accounts.choose(connection, account, version.number, now)
    entries.activate(connection, version)
    return {"token": token, "bot": version.bot_id, "submission": upload.id}


def add_matches(database, totals):
    job = Job(Match("", "", None, 0, GAMES, (0, 1, 2, 3)), None, (1,) * 4)
    real = [
        summed(job, real_games(games=GAMES, rules=STANDARD, secret=bytes([n]) * 32))
        for n in range(REAL_MATCHES)
    ]
    sums, began = {}, time.time() - len(totals)
    for start in range(0, len(totals), 1000):
        matches, results = [], []
        for number, row in enumerate(totals[start : start + 1000], start + 1):
            table, played = row[:4].tolist(), real[number % REAL_MATCHES]
            tallies = {version: played.tallies[n] for n, version in enumerate(table)}
            for version, tally in tallies.items():
                sums[version] = sums.get(version, Tally()).plus(tally)
            matches.append(
                {"id": number, "key": f"made up {number}", "finished_at": began + number}
                | dict(zip(schema.POSITIONS, table, strict=True))
            )
            tallies = {version: tally._asdict() for version, tally in tallies.items()}
            results.append(
                {"match_id": number, "totals": packed(row), "tallies": tallies}
                | {"records": played.records}
            )
        same = {"stage": schema.MAIN_STAGE, "first_game": 0, "games": GAMES, "state": "finished"}
        with database.writing() as connection:
            connection.execute(sa.insert(schema.matches).values(same), matches)
            connection.execute(sa.insert(schema.results), results)
    return sums


def main(folder, bots=200, games=1_000_000):
    folder.mkdir(parents=True)
    database, rng = Database(folder / "ladder.db"), np.random.default_rng(0)
    open_for_hosting(database)
    scratch = shutil.copytree(sample_bot("heuristic").folder, folder / "scratch")
    with database.writing() as connection:
        change_settings(connection, target_games=games)  # so that the runner never rests
        house = len(entries.active_versions(connection))
        owners = [enter(connection, database, n, scratch) for n in range(bots - house)]
    # A few more, since a table that is drawn twice is kept once.
    totals = many_totals(rng, rng.normal(size=bots + 1), games // GAMES + 100)
    sums = add_matches(database, rng.permutation(totals))
    starts = np.flatnonzero(np.diff(totals[:, :2], axis=0).any(axis=1)) + 1
    rows = [
        {"version_0": int(part[0, 0]), "version_1": int(part[0, 1]), "tables": packed(part)}
        for part in np.split(totals, starts)
    ]
    history = [
        {"version_id": version, "games": count, "at": 0}
        | {"rating": 1500, "low": 1500 - 700 / count**0.5, "high": 1500 + 700 / count**0.5}
        for version, tally in sums.items()
        for count in np.unique(np.geomspace(4, tally.games - 1, 60).astype(int)).tolist()
    ]
    with database.writing() as connection:
        connection.execute(sa.insert(schema.totals).values(stage=schema.MAIN_STAGE), rows)
        connection.execute(sa.insert(schema.rating_history), history)
        add_tallies(connection, schema.MAIN_STAGE, sums)
        for version in sums:
            for match in range(1, 6):
                keep_match_log(connection, version, match, [], "a line of output\n" * 500)
        standings = read_standings(connection)
        notices.publish_standings(connection, standings, entries.count_changes(connection), 0)
    database.close()
    (folder / "owners.json").write_text(json.dumps(owners))
    size = database.path.stat().st_size / 1e9
    print(f"{bots} bots, {standings.games:,} games, {len(totals):,} matches, {size:.1f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
