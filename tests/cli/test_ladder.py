"""`hearts ladder`, with real bots."""

import json
import shlex
import signal
import subprocess
from collections import Counter

import pytest
from typer.testing import CliRunner

from hearts_cli.ladder import app
from hearts_ladder.database import Database
from hearts_ladder.entering import enter, snapshot_bot
from hearts_referee.errors import InputError
from hearts_referee.program import find_bot
from simulated_ladder import new_ladder, standings
from support import HEARTS, hearts, hearts_json, wait_until, write_bot


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.toml").write_text("max_hands = 1")


def exported(*options):
    printed = CliRunner().invoke(app, ["export", *options], catch_exceptions=False).stdout
    return [json.loads(line) for line in printed.splitlines()]


def test_the_samples_rank_in_order_and_the_records_agree():
    run = "ladder", "run", "random", "greedy", "--games", 96, "--seed", "s", "--move-time", 1
    ladder = hearts_json(*run, "--jobs", 1)
    assert [bot["name"] for bot in ladder["bots"]] == ["heuristic", "greedy", "random"]
    heuristic, greedy, random = ladder["bots"]
    assert heuristic["rating"] == 1500
    assert greedy["low"] > random["high"]
    assert [bot["games"] for bot in ladder["bots"]] == [ladder["games"]] * 3 == [96] * 3

    games = exported()
    wins = Counter()
    for game in games:
        wins.update({game["seats"][seat]: 1 / len(game["winners"]) for seat in game["winners"]})
    assert greedy["win_rate"] == pytest.approx(wins["greedy"] / len(games))
    assert hearts_json(*run) == ladder


def test_ctrl_c_keeps_results_and_the_printed_command_resumes(tmp_path):
    run = "ladder", "run", "random", "--cycles", "3", "--games", "1", "--seed", "s"
    run += "--rules", "short.toml", "--move-time", "5"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([HEARTS, *run, "--db", "my l.db", "--jobs", "1"], **pipes) as process:
        assert "heuristic joins" in process.stderr.readline()
        wait_until(lambda: standings(Database("my l.db"))["games"])
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "95% interval" in out
    assert "Traceback" not in errors
    assert standings(Database("my l.db"))["games"] < 3

    hearts(*shlex.split(errors.split("Resume with: hearts")[1]))
    hearts(*run, "--jobs", 2)
    games = exported()
    assert games == exported("--db", "my l.db")
    assert len({game["secret"] for game in games}) == 3


def test_an_edited_bot_starts_afresh_and_its_faults_are_explained(tmp_path):
    scribbles = "open('notes.txt', 'x').close()\nclass Mine(Lowest): pass"
    run = "ladder", "run", write_bot(tmp_path, "me", scribbles), "--games", 1, "--move-time", 5
    run += "--jobs", 1
    assert [bot["faults"] for bot in hearts_json(*run, "--rules", "short.toml")["bots"]] == [0, 0]
    assert not list(tmp_path.rglob("notes.txt"))

    write_bot(tmp_path, "me", "class Mine(Lowest):\n  def play(self, view): return 1 / 0")
    done = hearts(*run, "--games", 2, "--jobs", 2, "--json")
    assert "version 2 replaces version 1" in done.stderr
    assert "ZeroDivisionError" in done.stderr
    again = hearts(*shlex.split(done.stderr.partition("again with: hearts ")[2].splitlines()[0]))
    assert "me failed with ZeroDivisionError" in again.stdout
    ladder = json.loads(done.stdout)
    me = ladder["bots"][-1]
    assert (ladder["games"], me["name"], me["version"], me["games"]) == (3, "me", 2, 2)
    assert (me["faults"], me["win_rate"]) == (2, 0)


def refusal(*arguments):
    with pytest.raises(InputError) as refused:
        CliRunner().invoke(app, ["run", *arguments], catch_exceptions=False)
    return str(refused.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "There is no ladder at ladder.db"),
        (["nobody"], "There is no bot 'nobody'"),
        (["."], "has no bot.toml"),
        (["heuristic"], "Name a bot for heuristic to play against"),
        (["localhost:5000"], "a running bot's address"),
        (["random", "--rules", "broken.py"], "broken.py is not valid TOML"),
        (["random", "--db", "short.toml"], "short.toml is not a ladder"),
        (["broken.py"], "No module named 'missing'"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, arguments, message):
    write_bot(tmp_path, "broken", "import missing")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in refusal(*arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_wrong_call_exits_with_2():
    assert "--games" in hearts("ladder", "run", "random", "--games", 0, code=2).stderr


def test_other_terms_are_refused_by_name():
    new_ladder("ladder.db").close()
    message = refusal("random", "--rules", "hjerter", "--move-time", "1", "--seed", "7")
    assert "made with end_score = 100, not 101; --move-time 0.02, not 1; no --seed." in message


def test_a_bot_that_no_longer_starts_stops_the_run_before_it_is_rated(tmp_path):
    ladder = new_ladder("ladder.db")
    named = find_bot(str(write_bot(tmp_path, "me", "import uninstalled")))
    candidate = snapshot_bot(named, tmp_path, ladder)
    with ladder.writing() as connection:
        enter(connection, [candidate], ladder.files, 0, print)
    assert "hearts ladder retire" in refusal("--jobs", "1")
    assert standings(ladder)["games"] == 0
