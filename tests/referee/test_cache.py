import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hearts_referee.cache import cached


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HEARTS_CACHE", str(tmp_path))
    monkeypatch.setenv("HEARTS_CACHE_GB", "0.00035")
    return tmp_path


def add(key, hours_ago=0):
    entry = cached("builds", key, lambda new: (new / "data").write_bytes(os.urandom(100_000)))
    os.utime(entry, (time.time() - hours_ago * 3600,) * 2)


def test_the_least_recently_used_go_first_and_those_in_use_stay(folder):
    for key, hours_ago in {"a": 4, "b": 3, "c": 2}.items():
        add(key, hours_ago)
    cached("builds", "a", pytest.fail)
    add("d")
    assert sorted(os.listdir(folder / "builds")) == ["a", "c", "d"]
    add("e")
    add("f")
    assert sorted(os.listdir(folder / "builds")) == ["a", "d", "e", "f"]


def test_an_entry_is_made_once_and_a_failure_leaves_nothing(folder):
    with pytest.raises(ZeroDivisionError):
        cached("builds", "key", lambda _: 1 / 0)
    assert os.listdir(folder / "builds") == []
    made = []

    def make(new):
        made.append(new)
        time.sleep(0.05)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: cached("builds", "key", make), range(4)))) == 1
    assert len(made) == 1
