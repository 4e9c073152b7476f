import re

import pytest

from hearts_ladder.hosting import accounts, moderation, submissions
from hearts_ladder.hosting.accounts import AccountState, authenticate
from hearts_ladder.hosting.refusals import (
    BadNameError,
    ClosedError,
    NameTakenError,
    NotAllowedError,
    NotFoundError,
    TooLargeError,
    TooOftenError,
)
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.hosting.site_database import SiteDatabase
from hearts_ladder.schema import ladder, metadata
from simulated_hosting import Club
from support import ROOT


def test_tokens_and_codes_are_stored_hashed_and_can_be_revoked(club):
    ann, code = club.account("Ann"), club.write(accounts.new_join_code)
    token = club.tokens["Ann"]
    assert club.read(authenticate, f" {token}\r\n") == ann
    stored = b"".join(
        path.read_bytes() for path in club.folder.glob("ladder.db*") if path.is_file()
    )
    assert b"Ann" in stored
    assert token[-20:].encode() not in stored
    assert code.encode() not in stored

    new = club.write(accounts.replace_token, ann)
    assert (club.read(authenticate, token), club.read(authenticate, new)) == (None, ann)
    club.write(accounts.revoke_token, ann)
    assert [club.read(authenticate, each) for each in (new, "", "\ud800")] == [None] * 3


def test_joining_takes_the_code_and_then_the_hosts_approval(club, monkeypatch):
    with pytest.raises(ClosedError):
        club.write(accounts.join, "Bo", "", 0)
    old, code = club.write(accounts.new_join_code), club.write(accounts.new_join_code)
    with pytest.raises(NotAllowedError):
        club.write(accounts.join, "Bo", old, 0)
    club.tokens["Bo"] = club.write(accounts.join, "Bo", code.upper().replace("-", " "), 0)
    with pytest.raises(NotAllowedError, match="not approved"):
        club.upload("Bo")
    monkeypatch.setattr(accounts, "MOST_WAITING", 1)
    with pytest.raises(ClosedError, match="Too many"):
        club.write(accounts.join, "Cy", code, 0)
    club.write(moderation.approve, club.account("Bo"), 0)
    assert club.account("Bo").state == AccountState.ACTIVE
    assert club.upload("Bo").state == "queued"


def test_names_are_plain_and_cannot_pass_for_one_another(club):
    club.account("Zoë Li")
    for twin in "ZOË LI", " zoe\u0308   li ", "\uff3aoë Li":
        with pytest.raises(NameTakenError):
            club.write(accounts.invite, twin, 0)
    for bad in "", " ", "--", "x" * 41, "a\x1b[2J", "a\0", "a\u202eb", "a\u200bb", "a\udc80":
        with pytest.raises(BadNameError, match="printable"):
            club.write(accounts.invite, bad, 0)


def test_only_its_owner_and_an_admin_read_a_submission_or_change_a_bot(club):
    club.enter("ann")
    admin = club.read(authenticate, club.write(accounts.invite, "teacher", 0, is_host=True))
    for reader in club.account("ann"), admin:
        submission = club.read(submissions.read_submission, reader, 1)
        assert club.read(submissions.read_upload, submission) == b"pass"
    for number in 1, 2, -1, 10**30:
        with pytest.raises(NotFoundError, match="no such submission"):
            club.read(submissions.read_submission, club.account("bo"), number)
    with pytest.raises(NotFoundError):
        club.write(submissions.go_back, club.account("bo"), 1, club.now)
    club.write(submissions.withdraw, club.account("bo"), club.now)
    club.tick()
    assert "ann" in club.standings


def test_uploads_are_limited_in_size_and_rate_for_each_account(club):
    club.write(change_settings, upload_bytes=4, uploads_an_hour=2)
    with pytest.raises(TooLargeError):
        club.write(submissions.submit, club.account("ann"), b"12345", "a.py", club.now)
    club.upload("ann"), club.upload("ann"), club.upload("bo")
    with pytest.raises(TooOftenError) as refusal:
        club.upload("ann")
    club.now += refusal.value.retry_after - 1
    club.upload("ann")
    listed = club.read(submissions.submissions_of, club.account("ann").id)
    assert [each.state for each in listed] == ["queued", "superseded", "superseded"]


def test_the_site_may_write_accounts_and_submissions_alone_and_sees_no_secret(club):
    club.enter("ann")
    site = SiteDatabase(club.database.path)
    with site.writing() as connection:
        bo = authenticate(connection, accounts.invite(connection, "bo", 0))
        submissions.submit(connection, bo, b"pass", "bot.py", 0)
        submissions.withdraw(connection, bo, 0)
        assert connection.execute(ladder.select()).one().secret is None
    forbidden = ["DROP TABLE results", "ATTACH ':memory:' AS other", "PRAGMA writable_schema = ON"]
    forbidden += ["UPDATE ladder SET sandboxed = 0", *(f"DELETE FROM {t}" for t in metadata.tables)]
    for name in set(metadata.tables) - {"accounts", "submissions", "uploads"}:
        column = metadata.tables[name].columns[0].name
        forbidden += [f"UPDATE {name} SET {column} = 0", f"INSERT INTO {name} DEFAULT VALUES"]
    for statement in forbidden:
        with pytest.raises(Exception, match="not authorized"), site.writing() as connection:
            connection.exec_driver_sql(statement)
    site.close()


def test_the_documented_grants_let_the_site_do_its_part_and_no_more(postgres, tmp_path):
    place = postgres.new_database(tmp_path / "bots")
    club = Club(place, tmp_path)
    grants = re.search("```sql(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)[1]
    club.write(lambda connection: connection.exec_driver_sql(grants))
    code = club.write(accounts.new_join_code)
    club.enter("ann")
    ann = club.account("ann")
    site = SiteDatabase(place.replace("postgres@", "hearts_site@"))
    with site.writing() as connection:
        accounts.join(connection, "bo", code, 0)
        submissions.submit(connection, ann, b"pass", "bot.py", 0)
        submissions.go_back(connection, ann, 1, 0)
    with pytest.raises(Exception, match="permission denied"), site.writing() as connection:
        connection.exec_driver_sql("UPDATE tallies SET wins = 0")
    site.close()
    club.database.close()
