import pytest

from hearts_referee.build import built
from hearts_referee.clock import LADDER_CLOCK
from hearts_referee.limits import Limits
from hearts_referee.starter import LANGUAGES, create_starter
from sandboxed import confined, play_confined
from toolchains import needs_toolchain


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_starter_builds_and_plays_in_the_sandbox(tmp_path, sandbox, monkeypatch, language):
    needs_toolchain(language)
    if language == "node":  # whose packages are fetched into the runtime
        monkeypatch.setenv("HEARTS_RUNTIME", str(tmp_path / "runtime"))
    create_starter(tmp_path / "mine", language)
    played = play_confined(
        (built(confined(tmp_path / "mine", Limits())),) * 4, boards=8, clock=LADDER_CLOCK
    )
    assert [outcome.faults for outcome in played.outcomes] == [()] * 8
