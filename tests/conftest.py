import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True, scope="session")
def _private_folders(tmp_path_factory):
    """Keep builds and bots' logs out of the real cache and temporary folders."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEARTS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("t")))
        yield
