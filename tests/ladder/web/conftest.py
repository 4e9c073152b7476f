import pytest

from simulated_site import Hosted


@pytest.fixture
def hosted(tmp_path):
    site = Hosted(tmp_path / "ladder.db")
    yield site
    site.database.close()
