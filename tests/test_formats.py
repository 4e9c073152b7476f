"""Ladders and records of every released format still open, whole. Never edit a fixture."""

import json
import shutil

import pytest
import sqlalchemy as sa

from hearts_ladder import schema
from hearts_ladder.copying import copy_ladder
from hearts_ladder.database import Database, open_ladder
from hearts_ladder.entering import stored_program
from hearts_ladder.entries import read_versions
from hearts_ladder.export import records
from hearts_ladder.standings import read_standings
from hearts_referee.records import FORMAT_VERSION
from hearts_referee.snapshot import content_hash
from support import ROOT, hearts, hearts_json

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.mark.parametrize("revision", schema.FORMATS)
def test_a_ladder_opens_whole_and_moves_to_either_database(revision, tmp_path, new_place):
    shutil.unpack_archive(FIXTURES / f"ladder-{revision}.zip", old := tmp_path / "old")
    expected = json.loads((old / "expected.json").read_text())
    with open_ladder(old / "ladder.db") as original:
        copy_ladder(original, copy := Database(new_place))
        for database in original, copy:
            assert b"".join(records(database)) == (old / "export.jsonl").read_bytes()
            with database.reading() as connection:
                for name, rows in expected["rows"].items():
                    assert (
                        len(connection.execute(sa.select(schema.metadata.tables[name])).all())
                        == rows
                    )
                standings = read_standings(connection).as_json()
                versions = read_versions(connection)
            assert standings["games"] == expected["standings"]["games"]
            for now, then in zip(standings["bots"], expected["standings"]["bots"], strict=True):
                assert {key: now[key] for key in then} == pytest.approx(then)
            for version in versions:
                assert content_hash(stored_program(database.files, version).folder) == version.hash


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_record_verifies_and_replays(version):
    record = FIXTURES / f"record-{version}.jsonl"
    assert hearts_json("verify", record)["games"] == 4
    shown = hearts("replay", record, "--game", 4, "--hand", 1).stdout
    assert "low ♥" in shown
    assert 'answered "ZZ"' in shown
