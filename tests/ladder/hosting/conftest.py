import pytest

from simulated_hosting import Club


@pytest.fixture
def club(tmp_path):
    club = Club(tmp_path / "ladder.db", tmp_path)
    yield club
    club.database.close()
