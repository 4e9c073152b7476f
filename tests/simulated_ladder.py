"""A real ladder database whose games are made up, for tests that need no cards."""

import hashlib
import json
import random

from hearts_ladder import entries
from hearts_ladder.cycles import plan_cycles
from hearts_ladder.database import Database
from hearts_ladder.job import Job, summed
from hearts_ladder.match_log import finish
from hearts_ladder.standings import read_standings
from hearts_ladder.terms import AskedTerms, write_terms
from hearts_referee.outcome import Outcome, rank


def new_ladder(place, names=()):
    database = Database(place)
    with database.creating() as connection:
        write_terms(connection, AskedTerms().for_new_ladder(), 0)
        for name in names:
            add_bot(connection, name)
    return database


def add_bot(connection, name):
    source = entries.HOUSE_SOURCE if name == "heuristic" else f"/bots/{name}"
    bot = entries.add_bot(connection, name, source)
    content_hash = hashlib.sha256(name.encode()).hexdigest()
    entries.activate(connection, entries.add_version(connection, bot, content_hash, 0))


def plan(database, cycles=1, games=4):
    with database.writing() as connection:
        return plan_cycles(connection, cycles, games)


def job_for(match):
    return Job(match, None, (1, 1, 1, 1))


def made_up_result(job):
    rng, outcomes = random.Random(job.match.key), []
    for game in range(job.match.games):
        scores = tuple(rng.randrange(0, 110, 10) for _ in range(4))
        places, winners = rank(scores, ())
        record = json.dumps({"board": game // 4, "places": places})
        outcomes.append(Outcome(*divmod(game, 4), 9, scores, (0,) * 4, places, winners, (), record))
    return summed(job, outcomes)


def play(database, matches):
    with database.writing() as connection:
        return [finish(connection, each, made_up_result(job_for(each)), 0) for each in matches]


def standings(database, **options):
    with database.reading() as connection:
        return read_standings(connection, **options).as_json(head_to_head=True)
