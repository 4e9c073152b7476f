import pytest
import sqlalchemy as sa

from hearts_ladder import round_robin
from hearts_ladder.round_robin import Request, planned
from hearts_ladder.schema import ladder
from hearts_referee.errors import InputError
from simulated_hosting import Workers


def test_a_later_run_confines_uploads_even_when_told_to_trust(club, monkeypatch):
    monkeypatch.setattr(round_robin, "require_sandbox", lambda tell: None)
    club.enter("ann")
    with planned(club.database, Request(trust=True), Workers(club, 1), print) as plan:
        assert {program.name for program in plan.programs.values() if program.sandbox} >= {"ann"}

    club.write(lambda connection: connection.execute(sa.update(ladder).values(sandboxed=False)))
    with (
        pytest.raises(InputError, match="has been altered"),
        planned(club.database, Request(trust=True), Workers(club, 1), print),
    ):
        pass
