"""A hosted ladder and its real site, with the test in the runner's place and on its own clock."""

import hashlib
import re
import time
from dataclasses import replace
from functools import cache

import sqlalchemy as sa
from starlette.testclient import TestClient

from hearts_ladder import entries, schema
from hearts_ladder.database import Database
from hearts_ladder.hosting import accounts, notices, submissions
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.job import Job, summed
from hearts_ladder.match import Match
from hearts_ladder.match_log import add_pending, finish
from hearts_ladder.standings import read_standings
from hearts_ladder.terms import AskedTerms, write_terms
from hearts_ladder.web.app import build_app
from hearts_referee.boards import boards_in
from hearts_referee.deal import Dealer
from hearts_referee.scoresheet import Scoresheet
from hearts_referee.seating import Seating
from hearts_referee.tables import Tables
from hearts_sdk import STANDARD
from in_process import LocalPlayer, Random
from simulated_ladder import add_bot

SHORT = STANDARD._replace(max_hands=2)
SECRET = b"m" * 32


@cache
def real_games(kinds=(Random,) * 4, names="abcd", games=4, rules=SHORT, secret=SECRET):
    outcomes = []
    for seating in range(4):
        boards = boards_in(games, seating)
        tables = Tables(rules, Dealer(secret), seating, boards)
        players = [LocalPlayer(kind, rules) for kind in kinds]
        turns = Seating(tables, Scoresheet(tables, names, secret), players, range(boards)).play()
        outcomes += [outcome for turn in turns for outcome in turn]
    return sorted(outcomes, key=lambda outcome: outcome.index)


class Hosted:
    def __init__(self, place, house=("heuristic", "greedy", "random"), rules=SHORT, **settings):
        self.now, self.database = time.time(), Database(place)
        with self.database.creating() as connection:
            write_terms(connection, AskedTerms(rules).for_new_ladder(), self.now)
            change_settings(connection, **settings)
            for name in house:
                add_bot(connection, name)
        self.report()
        self.publish()
        self.app = build_app(self.database, lambda: self.now)

    def write(self, function, *arguments, **options):
        with self.database.writing() as connection:
            return function(connection, *arguments, **options)

    def count(self, table):
        with self.database.reading() as connection:
            return connection.scalar(sa.select(sa.func.count()).select_from(table))

    def report(self, **status):
        alive = notices.Status(self.now, notices.Activity.PLAYING)
        self.write(notices.write_status, replace(alive, **status))

    def publish(self):
        with self.database.writing() as connection:
            changes = entries.count_changes(connection)
            notices.publish_standings(connection, read_standings(connection), changes, self.now)

    def invite(self, name, **options):
        return self.write(accounts.invite, name, self.now, **options)

    def account(self, token):
        with self.database.reading() as connection:
            return accounts.authenticate(connection, token)

    def upload(self, token, filename="bot.py", content=b"print()", **outcome):
        """Returns the submission's number. `outcome` is what the runner then writes of it."""
        made = self.write(submissions.submit, self.account(token), content, filename, self.now)
        if outcome:
            self.advance(made.id, **outcome)
        return made.id

    def advance(self, submission, **outcome):
        change = sa.update(schema.submissions).filter_by(id=submission).values(**outcome)
        self.write(lambda connection: connection.execute(change))

    def enter(self, token, name, content=b"print()", logs=None):
        """An upload that passes and plays. Returns its version."""
        account, submission = self.account(token), self.upload(token, f"{name}.py", content)
        with self.database.writing() as connection:
            own = entries.read_versions(connection, schema.bots.c.account_id == account.id)
            source = f"{entries.UPLOAD_SOURCE}{account.id}"
            bot = own[0].bot_id if own else entries.add_bot(connection, name, source, account.id)
            digest = hashlib.sha256(name.encode() + content).hexdigest()
            version = entries.add_version(connection, bot, digest, self.now)
            accounts.choose(connection, account, version.number, self.now)
            entries.activate(connection, version)
        self.advance(submission, state="active", version_id=version.id, logs=logs or {})
        self.publish()
        return version

    def play(self, table=(1, 2, 3, 4), outcomes=None, stage="main", end=True):
        """Returns the match's number. Unless `end`, it is left pending."""
        outcomes, number = outcomes or real_games(), self.count(schema.matches) + 1
        match = Match(f"key-{number}", stage, None, 0, len(outcomes), tuple(table))
        self.write(add_pending, [match])
        if end:
            self.write(finish, match, summed(Job(match, None, (1,) * 4), outcomes), self.now)
            self.publish()
        return number

    def api(self, token=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return TestClient(self.app, "http://testserver/api/v1", headers=headers, **options)

    def browser(self, token=None, **options):
        client = TestClient(self.app, **options)
        if token:
            assert client.post("/signin", data={"token": token}).url.path == "/account"
        return client


def press(browser, action, **options):
    """Sends one of the account page's forms."""
    key = re.search(r'name="form_key" value="(\w+)"', browser.get("/account").text)[1]
    return browser.post(action, data={"form_key": key}, **options)
