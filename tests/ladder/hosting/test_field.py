import pytest
import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.entering import stored_program
from hearts_ladder.schema import bots, ladder


@pytest.mark.parametrize("tampered", [False, True])
def test_no_later_command_gets_an_upload_without_the_sandbox(club, tampered):
    club.enter("ann")
    if tampered:
        with club.database.writing() as connection:
            connection.execute(sa.update(ladder).values(sandboxed=False))
            connection.execute(sa.update(bots).values(source="/bots/trusted", account_id=None))
    versions = club.read(entries.active_versions)
    assert len(versions) == 4
    assert all(stored_program(club.database.files, each).sandbox for each in versions)
