"""The host's commands, called in this process."""

import json
import time
from contextlib import closing

import pytest
from typer.testing import CliRunner

from hearts_cli.main import app
from hearts_ladder.database import Database, open_ladder
from hearts_ladder.hosting import accounts, submissions
from hearts_ladder.standings import read_standings
from hearts_ladder.terms import AskedTerms, read_terms, write_terms
from hearts_referee.errors import InputError
from hearts_referee.program import sample_names
from simulated_hosting import Club
from simulated_ladder import new_ladder


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ladder(*arguments, code=0):
    done = CliRunner().invoke(app, ["ladder", *arguments], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.stdout


def account(name):
    return next(
        a for a in json.loads(ladder("accounts", "--json"))["accounts"] if a["name"] == name
    )


def test_invite_makes_a_ladder_and_prints_a_token_alone():
    (token,) = ladder("invite", "Ann").split()
    with open_ladder("ladder.db") as database, database.reading() as connection:
        assert accounts.authenticate(connection, token).name == "Ann"
        assert read_terms(connection).sandboxed
        assert sorted(bot.version.name for bot in read_standings(connection).bots) == sample_names()
    with pytest.raises(InputError, match="already an account"):
        ladder("invite", "ann")
    ladder("revoke", "ann")
    assert account("Ann")["revoked"]
    assert ladder("token", "ann").strip() != token
    ladder("disable", "ann")
    assert "disabled" in ladder("accounts")

    code = ladder("join-code").strip()
    with open_ladder("ladder.db") as database, database.writing() as connection:
        accounts.join(connection, "Bo", code, 0)
    assert "Waiting for approval: Bo." in ladder("status")
    ladder("approve", "--all")
    assert (account("Ann")["state"], account("Bo")["state"]) == ("disabled", "active")
    with pytest.raises(InputError, match="no account named 'Cy'"):
        ladder("approve", "Ann", "Cy")
    assert account("Ann")["state"] == "disabled"


def test_a_seeded_ladder_is_never_hosted_and_a_local_one_not_by_accident():
    with closing(Database("ladder.db")) as database, database.creating() as connection:
        write_terms(connection, AskedTerms(seed="1").for_new_ladder(), 0)
    serve = "serve", "--port", "0"
    for command in ("invite", "ann"), serve, (*serve, "--only", "site"):
        with pytest.raises(InputError, match="made with --seed"):
            ladder(*command)
    new_ladder("local.db").close()
    with pytest.raises(InputError, match="not a hosted ladder"):
        ladder("settings", "--db", "local.db")


def test_settings_change_one_at_a_time():
    ladder("invite", "ann")
    before = json.loads(ladder("settings", "--json"))
    assert (before["target_games"], before["upload_mb"]) == (2000, 20)
    for key in before.keys() - {"title"}:
        value = 99 if key == "upload_mb" else 128
        after = json.loads(ladder("settings", f"--{key.replace('_', '-')}", str(value), "--json"))
        assert after == before | {key: value}
        before = after
    assert r"Spring\x1b[2J" in ladder("settings", "--title", "Spring\x1b[2J")
    ladder("settings", "--target-games", "0", code=2)


def test_a_deadline_is_a_time_to_come():
    ladder("invite", "ann")
    for text, message in (
        ("2999-06-01", "with a time"),
        ("soon", "with a time"),
        ("2001-06-01 18:00", "passed"),
    ):
        with pytest.raises(InputError, match=message):
            ladder("close", "--at", text)
    ladder("close", "--at", "2999-06-01T18:00Z")
    assert "The deadline is 2999-06-0" in ladder("status")
    with pytest.raises(InputError, match="not begun"):
        ladder("final")
    ladder("reopen")
    assert "deadline" not in ladder("status")


def test_a_backup_in_mid_play_restores_and_plays_a_final_that_exports(tmp_path):
    club = Club("ladder.db", tmp_path)
    club.now = time.time()
    club.enter("=ann", "=bot")
    club.tick(4)
    club.end_a_match()
    (tmp_path / "backups").mkdir()
    place, then = ladder("backup", "backups").strip(), ladder("standings", "--json")
    club.play_until_rest()
    assert ladder("standings", "--json") != then == ladder("standings", "--json", "--db", place)

    club.database.close()
    club.database = Database(place)
    upload = club.read(submissions.read_submission, club.account("=ann"), 1)
    assert club.read(submissions.read_upload, upload) == b"pass"
    ladder("void", "1", "--db", place)
    ladder("close", "--games", "24", "--db", place)
    club.now += 1000
    club.restart()
    club.play_until_rest()
    final = json.loads(ladder("final", "--json", "--db", place))
    assert (final["frozen"], final["games"]) == (True, 24)
    assert len(ladder("final", "--records", "--db", place).splitlines()) == 24
    assert ",'=bot," in ladder("final", "--csv", "--db", place)
    assert ladder("final", "--excel", "--db", place).startswith("\ufeffrank,")
    assert "=ann" in ladder("final", "--db", place)
    club.database.close()
