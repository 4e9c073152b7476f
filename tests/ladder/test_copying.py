import shutil

import pytest
import sqlalchemy as sa

from hearts_ladder.copying import copy_ladder
from hearts_ladder.database import Database
from hearts_ladder.entries import active_versions
from hearts_ladder.export import records
from hearts_ladder.schema import metadata
from hearts_referee.errors import HostError, InputError
from simulated_ladder import new_ladder, plan, play, standings
from support import hearts


def contents(database):
    with database.reading() as connection:
        return {
            table.name: connection.execute(sa.select(table).order_by(*table.primary_key)).all()
            for table in metadata.sorted_tables
            if table.name != "ladder"  # whose revision counts writes
        }


def test_a_ladder_copied_there_and_back_is_whole_and_plays_on(new_place, tmp_path):
    source = new_ladder(tmp_path / "source.db", ["a", "b", "Zoë'); --", "d", "e"])
    play(source, plan(source)[:3])
    with source.reading() as connection:
        for name in "abc", *(version.hash for version in active_versions(connection)):
            (source.files / name).mkdir(parents=True)
    (source.files / "abc" / "bot.py").write_text("pass")
    hearts("ladder", "copy", new_place, "--db", source.path)
    there, back = Database(new_place), Database(tmp_path / "back.db")
    copy_ladder(there, back)
    assert contents(source) == contents(there) == contents(back)
    assert (back.files / "abc" / "bot.py").read_text() == "pass"
    assert back.files.stat().st_mode & 0o077 == back.path.stat().st_mode & 0o077 == 0
    for database in source, there:
        play(database, plan(database))
    assert standings(there) == standings(source)
    assert list(records(there)) == list(records(source))
    with pytest.raises(InputError, match="holds a ladder already"):
        copy_ladder(back, there)
    assert standings(there)["games"] == 20


def test_a_copy_that_lacks_a_bots_files_keeps_the_results_and_says_so(tmp_path):
    source, copy = new_ladder(tmp_path / "source.db", "abcd"), Database(tmp_path / "copy.db")
    play(source, plan(source))
    with pytest.raises(HostError, match="not the files of a, b, c, d"):
        copy_ladder(source, copy)
    assert standings(copy) == standings(source)


def test_a_copy_that_fails_leaves_nothing_to_take_for_a_backup(tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    source = new_ladder(tmp_path / "source.db", "abcd")
    (source.files / "abc").mkdir(parents=True)
    monkeypatch.setattr(shutil, "copytree", full)
    with pytest.raises(HostError, match="No space"):
        copy_ladder(source, Database(tmp_path / "copy.db"))
    assert not list(tmp_path.glob("copy*"))


def test_a_role_without_rights_and_an_unknown_option_are_explained(postgres, tmp_path):
    place = postgres.new_database(tmp_path)
    new_ladder(place).close()
    postgres.run("CREATE ROLE visitor LOGIN")
    with pytest.raises(InputError, match="permission denied"):
        Database(place.replace("postgres@", "visitor@")).holds_ladder()
    with pytest.raises(InputError, match="colour"):
        Database(f"{place}&colour=red").holds_ladder()


def test_an_unreachable_server_is_named_without_its_password(tmp_path):
    place = f"postgresql://me:hunter2@/ladder?host={tmp_path}"
    done = hearts("ladder", "standings", "--db", place, code=1)
    assert "Cannot use postgresql://me@/ladder" in done.stderr
    assert "hunter2" not in done.stderr
