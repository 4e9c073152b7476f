import pytest

from hearts_referee.clock import LOCAL_CLOCK
from hearts_referee.errors import HostError, UnusableBotError
from hearts_referee.match import try_start
from hearts_referee.program import find_bot
from hearts_sdk import STANDARD


def test_a_compiled_sample_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setattr("hearts_referee.errors.find_spec", lambda _: None)
    assert find_bot("greedy").name == "greedy"
    with pytest.raises(HostError, match=r"champion needs the `bots` extra"):
        find_bot("champion")


def test_a_file_that_needs_its_neighbours_is_pointed_to_its_own_folder(tmp_path):
    (tmp_path / "bot.toml").write_text('name = "mine"\nrun = "python bot.py"')
    (tmp_path / "bot.py").write_text("import helper")
    (tmp_path / "helper.py").touch()
    with pytest.raises(UnusableBotError) as refusal:
        try_start(find_bot(str(tmp_path / "bot.py")), STANDARD, LOCAL_CLOCK)
    assert f"name its folder, {tmp_path}." in str(refusal.value)
