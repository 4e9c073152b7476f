import pytest
import sqlalchemy as sa

from hearts_ladder.copying import copy_ladder
from hearts_ladder.database import Database
from hearts_ladder.export import records
from hearts_ladder.schema import metadata
from hearts_referee.errors import InputError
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
    (source.files / "abc").mkdir(parents=True)
    (source.files / "abc" / "bot.py").write_text("pass")
    hearts("ladder", "copy", new_place, "--db", source.path)
    there, back = Database(new_place), Database(tmp_path / "back.db")
    copy_ladder(there, back)
    assert contents(source) == contents(there) == contents(back)
    assert (back.files / "abc" / "bot.py").read_text() == "pass"
    for database in source, there:
        play(database, plan(database))
    assert standings(there) == standings(source)
    assert list(records(there)) == list(records(source))
    with pytest.raises(InputError, match="holds a ladder already"):
        copy_ladder(back, there)
    assert standings(there)["games"] == 20


def test_an_unreachable_server_is_named_without_its_password(tmp_path):
    place = f"postgresql://me:hunter2@/ladder?host={tmp_path}"
    done = hearts("ladder", "standings", "--db", place, code=1)
    assert "Cannot use postgresql://me@/ladder" in done.stderr
    assert "hunter2" not in done.stderr
