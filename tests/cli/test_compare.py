import json
import sys

import pytest

from hearts_cli.compare import _field
from hearts_referee.errors import InputError
from support import hearts, write_bot

SOMETIMES_BROKEN = """
class Mine(Lowest):
    def play(self, view):
        return "1C" if view.seed % 50 == 0 else view.legal[0]
"""


def test_a_new_bot_that_faults_is_stopped_and_never_better(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "rules.toml").write_text("max_hands = 1")
    write_bot(tmp_path, "mine", SOMETIMES_BROKEN)
    write_bot(tmp_path / "old", "mine")
    arguments = "mine.py old/mine.py --against random greedy --rules rules.toml --record r.jsonl"
    done = hearts("compare", *arguments.split(), "--seed", 1, "--jobs", 1, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert result["verdict"] in ("worse", "undecided")
    assert (result["games"], result["hands"]) == (192, 96)
    assert result["against"] == ["random", "greedy", "heuristic"]
    assert result["new"]["faults"] > result["old"]["faults"] == 0
    assert result["points_saved"]["value"] < 0
    assert 'mine (new) answered "1C"' in done.stderr
    assert "Ask it again with: hearts ask mine.py " in done.stderr
    games = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]
    assert len(games) == 2 * len(result["differences"]) > 0
    for deal in result["differences"]:
        new, old = (games[number - 1] for number in deal["games"])
        assert new["hands"][0]["dealt"] == old["hands"][0]["dealt"]
        assert new["seats"].index("mine (new)") == old["seats"].index("mine (old)")
        assert (new["board"], new["faults"][0]["cause"]) == (deal["board"], "illegal")


@pytest.mark.parametrize(
    ("typed", "parsed", "message"),
    [
        ("a b c", ("a", "b", [], ["c"]), "takes two bots"),
        ("--against c d a b", ("d", "a", ["c"], ["b"]), "before the opponents"),
        ("a --against c a b", ("a", "a", ["c"], ["b"]), "before the opponents"),
        ("a b --against c d e f", ("a", "b", ["c"], ["d", "e", "f"]), "three opponents"),
    ],
)
def test_opponents_are_never_taken_for_the_compared_bots(monkeypatch, typed, parsed, message):
    monkeypatch.setattr(sys, "argv", ["hearts", "compare", *typed.split()])
    with pytest.raises(InputError, match=message):
        _field(*parsed)
