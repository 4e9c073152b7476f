import os
import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Started in the background, we would ignore Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def _private_folders(tmp_path_factory):
    """Keep builds and bots' logs out of the real cache and temporary folders."""
    base = tmp_path_factory.getbasetemp()
    whole_run = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base  # so it builds once
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEARTS_CACHE", str(whole_run / "cache"))
        patch.setenv("HEARTS_RUNTIME", str(whole_run / "runtime"))
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("t")))
        yield


@pytest.fixture(scope="session")
def postgres():
    from postgres import running_server

    with running_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def new_place(request, tmp_path):
    """What `--db` takes, for a ladder that does not exist yet, on each kind of database."""
    if request.param == "sqlite":
        return str(tmp_path / "new.db")
    return request.getfixturevalue("postgres").new_database(tmp_path / "new.bots")
