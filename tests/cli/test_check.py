import json

from support import hearts, write_bot

# Ordinary deals would never show this up.
NEVER_POINTS_FIRST = """
class Mine(Lowest):
    def play(self, view):
        if view.trick_number == 1 and all(card.points for card in view.hand):
            print("\\x1b[2Jno safe card")
            return "2D"
        return view.legal[0]
"""


def test_a_mistake_in_a_rare_position_fails_and_shows_it(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('passing = ["none"]')
    bot = write_bot(tmp_path, "mine", NEVER_POINTS_FIRST)
    shown = hearts("check", bot, "--rules", rules, "--move-time", 1, code=1).stdout
    assert "mine played 2D, which is not legal: it does not hold that card." in shown
    assert "Hand 1, trick 1: after 2C" in shown
    assert "View.from_text(" in shown
    assert "\\x1b[2Jno safe card" in shown
    assert shown.endswith("mine fails the check.\n")


def test_json_and_a_missing_bot(tmp_path):
    (tmp_path / "bot.toml").write_text('name = "mine"\nrun = "false"')
    report = json.loads(hearts("check", tmp_path, "--json", code=1).stdout)
    assert (report["passed"], report["problem"]["kind"]) == (False, "start")
    assert report["time_control"] == {"allowance": 0.02, "bank": 2.0, "start": 15.0}
    assert "There is no bot" in hearts("check", tmp_path / "nothing", code=2).stderr
