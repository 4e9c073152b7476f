"""`hearts verify`, `replay`, `ask` and `play`, as real commands with real bots."""

import json
import signal
import subprocess
from pathlib import Path

import psutil

from recorded_games import as_lines, bare, match_records, write_records
from support import HEARTS, hearts, hearts_json, is_alive, wait_until, write_bot

# Its choices depend on its seeds, on all that it was asked before, and on its hooks.
FORGETFUL = """
class Mine(Lowest):
    asked = ended = 0

    def hand_ended(self, view):
        self.ended += 1

    def play(self, view):
        self.asked += 1
        view.note(f"asked {self.asked}, ended {self.ended}, drew {view.rng.random()}")
        if view.hand_number == 2 and view.trick_number > 3:
            if "DEBUG" in os.environ:
                breakpoint()
                return view.legal[0]
            raise KeyError(view.noted)
        return view.legal[(self.asked + view.seed) % len(view.legal)]
"""


def test_a_fault_is_asked_again_with_the_same_state_and_under_a_debugger(tmp_path, monkeypatch):
    bot, path = write_bot(tmp_path, "mine", FORGETFUL), tmp_path / "games.jsonl.gz"
    (tmp_path / "rules.toml").write_text("max_hands = 2")
    hearts(
        "match",
        bot,
        "--games",
        1,
        "--seed",
        1,
        "--record",
        path,
        "--rules",
        tmp_path / "rules.toml",
    )
    (fault,) = hearts_json("replay", path)["faults"]
    assert "ended 1" in fault["message"]

    again = hearts_json("ask", bot, path)
    assert again["fault"] == {"cause": "error", "message": fault["message"]}
    assert (again["hand"], again["trick"]) == (2, fault["trick"])
    assert again["earlier_decisions"] > 5
    assert again["earlier_changed"] == 0

    monkeypatch.setenv("DEBUG", "1")
    done = hearts("ask", bot, path, "--alone", input="p self.asked * 4242\nc\n")
    assert "(Pdb) 4242\n" in done.stderr
    assert "recorded  a fault: it failed with KeyError" in done.stdout
    assert "which is legal." in done.stdout


def test_another_bot_can_be_asked(tmp_path):
    path = write_records(tmp_path, map(bare, match_records()))
    bot = write_bot(tmp_path, "a", "class Mine(Lowest):\n    def play(self, view): return 'zz'")
    said = hearts("ask", bot, path, "--game", 2, "--hand", 2, "--trick", 0).stdout
    assert "Game 2, hand 2, the pass: a (seat 1)" in said
    assert "random choices may differ" in said
    assert "as recorded" in said
    assert "It differed from the record in" in said
    said = hearts("ask", bot, path, "--game", 2, "--hand", 2, "--trick", 13).stdout
    assert "is the only legal answer" in said


def test_verify(tmp_path):
    records = match_records()
    said = hearts("verify", "-", input=as_lines([*records, bare(records[0])]).decode()).stdout
    assert "9 games, 36 hands" in said
    assert "Deals were not checked in 1" in said
    records[4]["winners"] = []
    done = hearts("verify", write_records(tmp_path, records), "--json", code=2)
    assert "games.jsonl, line 5: the winners are given as []" in done.stderr
    assert [problem["line"] for problem in json.loads(done.stdout)["problems"]] == [5]


def test_a_page_replaces_a_page_but_never_a_record(tmp_path):
    path, page = write_records(tmp_path), tmp_path / "game.html"
    hearts("replay", path, "--html", page)
    hearts("replay", path, "--html", page, "--game", 6, "--hand", 2, "--trick", 3)
    assert '"start":{"game":6,"hand":2,"at":"3.4","seat":null}' in page.read_text(encoding="utf-8")
    assert "is not a replay" in hearts("replay", path, "--html", path, code=2).stderr
    assert path.read_bytes() == as_lines(match_records())


def test_a_person_plays_a_game_and_sees_what_bots_print_only_afterwards(tmp_path):
    source = """
    class Mine(Lowest):
        def play(self, view):
            print("SECRET", view.hand)
            view.note("SECRET")
            return view.legal[0] if view.trick_number < 3 else "SECRET"
    """
    bot, path = write_bot(tmp_path, "loud", source), tmp_path / "game.jsonl"
    (tmp_path / "rules.toml").write_text('max_hands = 1\npassing = ["none"]')
    # Trying every card in turn is sure to reach a legal one.
    typed = "".join(f"{rank}{suit}\n" for rank in "23456789tjqka" for suit in "cdhs") * 13
    options = "--rules", tmp_path / "rules.toml", "--seed", "sesame", "--record", path
    command = [HEARTS, "play", bot, "random", *options]
    # As one stream, since the order matters.
    shown = subprocess.check_output(command, input=typed, text=True, stderr=subprocess.STDOUT)
    during, _, after = shown.partition("this hand")
    assert "You play loud (left), random (across), heuristic (right)" in during
    assert "Left faulted (illegal)" in during
    assert "SECRET" not in during
    assert "sesame" not in during
    assert "--seed sesame" in after
    assert 'loud (left) answered "SECRET"' in after
    assert f"hearts ask {bot} {path} --game 1 --hand 1 --trick " in after
    assert "SECRET (" in Path(after.split()[-1], "1-loud.log").read_text()
    assert hearts_json("verify", path)["games"] == 1


def test_the_end_of_input_leaves_the_table_and_still_explains_a_fault(tmp_path):
    bot = write_bot(tmp_path, "blank", "class Mine(Bot): pass")
    options = "--seed", 1, "--record", tmp_path / "game.jsonl"
    done = hearts("play", bot, *options, input="oops\nqc ac as\n")
    assert "You left before the end" in done.stdout
    assert "blank (left) failed with NotImplementedError" in done.stderr
    assert "hearts ask" not in done.stderr
    assert not (tmp_path / "game.jsonl").exists()


def test_ctrl_c_at_the_prompt_ends_the_game_and_its_bots():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([HEARTS, "play"], text=True, **pipes) as game:
        assert any("You hold" in line for line in game.stdout)
        bots = psutil.Process(game.pid).children(recursive=True)
        game.send_signal(signal.SIGINT)
        assert game.wait(30) == 1
        assert "You left before the end" in game.stdout.read()
        assert game.stderr.read() == ""
    assert len(bots) >= 3
    wait_until(lambda: not any(is_alive(bot.pid) for bot in bots))
