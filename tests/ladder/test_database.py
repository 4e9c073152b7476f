import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from hearts_ladder import schema
from hearts_ladder.database import Database, open_ladder
from hearts_referee.errors import InputError
from simulated_ladder import add_bot, new_ladder, plan, play, standings


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_migrations_make_the_schema_that_the_code_uses(tmp_path):
    with new_ladder(tmp_path / "l.db").reading() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": schema.FORMAT_TABLE}
        )
        assert context.get_current_revision() == schema.FORMATS[-1]
        assert compare_metadata(context, schema.metadata) == []
    assert (tmp_path / "l.db").stat().st_mode & 0o077 == 0


def newer_ladder(path):
    new_ladder(path).close()
    run_sql(path, "UPDATE ladder_format SET version_num = '9999'")


def cut_short(path):
    new_ladder(path).close()
    path.write_bytes(path.read_bytes()[:5000])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("\n"), "is not a ladder"),
        (lambda path: path.write_text("name,rating\n" * 500), "is not a ladder"),
        (lambda path: run_sql(path, "CREATE TABLE bots (x)"), "another program's database"),
        (newer_ladder, "from a newer Hearts Arena"),
        (cut_short, "is damaged"),
    ],
)
def test_what_is_not_a_ladder_is_refused_and_left_alone(tmp_path, make, message):
    make(path := tmp_path / "l.db")
    before = path.read_bytes()
    with pytest.raises(InputError, match=message), open_ladder(path):
        pass
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("l.db", "There is no ladder at l.db"),
        ("nowhere/l.db", "There is no folder"),
        (".", "is not a file"),
        ("mysql://me:hunter2@host/db", r"^A ladder is a file's path, or a URL such as \S+$"),
    ],
)
def test_a_missing_ladder_is_not_created_by_reading(tmp_path, monkeypatch, place, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message), open_ladder(place):
        pass
    assert not list(tmp_path.iterdir())


def test_a_creation_that_fails_leaves_no_half_ladder(tmp_path):
    database = Database(tmp_path / "50% ?#.db")
    with pytest.raises(ZeroDivisionError), database.creating():
        raise ZeroDivisionError
    assert not database.holds_ladder()
    assert new_ladder(tmp_path / "50% ?#.db").holds_ladder()


def test_a_reader_keeps_its_snapshot_and_blocks_no_writer(tmp_path):
    database = new_ladder(tmp_path / "l.db", "abcd")
    with database.reading() as reader:
        before = reader.execute(schema.ladder.select()).one().revision
        play(database, plan(database))
        assert reader.execute(schema.ladder.select()).one().revision == before
    with database.writing() as writer:
        assert writer.execute(schema.ladder.select()).one().revision > before
        add_bot(writer, "e")
        assert len(standings(Database(f"sqlite:///{tmp_path}/l.db"))["bots"]) == 4


def test_one_coordinator_at_a_time_and_its_lock_dies_with_it(tmp_path):
    database = new_ladder(tmp_path / "l.db")
    holder = (
        "import sys; from hearts_ladder.database import open_ladder\n"
        "with open_ladder(sys.argv[1]) as ladder, ladder.coordinating():\n"
        "    print('alembic' in sys.modules, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", holder, tmp_path / "l.db"], **pipes) as other:
        assert other.stdout.readline() == "False\n"
        with pytest.raises(InputError, match="already playing"), database.coordinating():
            pass
        other.kill()
    with database.coordinating():
        pass
