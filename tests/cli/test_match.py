"""`hearts match`, run as a user runs it."""

import gzip
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import psutil
import pytest

import plain_rules
from hearts_sdk import Rules
from support import HEARTS, hearts, hearts_json, is_alive, wait_until, write_bot


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("one.toml").write_text("max_hands = 1")


def test_a_seed_gives_the_same_games_with_any_jobs_and_no_process_sees_a_deal_twice(tmp_path):
    source = f"""
    class Mine(Lowest):
        def hand_started(self, view):
            with open({str(tmp_path)!r} + f"/seen-{{os.getpid()}}", "a") as file:
                print(*view.hand, file=file)

        def play(self, view):
            return view.rng.choice(view.legal)
    """
    spy = write_bot(tmp_path, "spy", source)
    Path("five.toml").write_text("max_hands = 5")
    command = "match", spy, spy, "greedy", "--games", 14, "--seed", "x y", "--rules", "five.toml"
    one = hearts_json(*command, "--jobs", 1, "--record", "one.jsonl")
    two = hearts_json(*command, "--jobs", 2, "--record", "two.jsonl.gz")
    assert Path("one.jsonl").read_bytes() == gzip.decompress(Path("two.jsonl.gz").read_bytes())

    records = [json.loads(line) for line in Path("one.jsonl").read_text().splitlines()]
    assert [(r["board"], r["seating"]) for r in records] == [divmod(n, 4) for n in range(14)]
    deals, deal_of = defaultdict(set), {}
    for record in records:
        assert sorted(record["seats"]) == ["greedy", "heuristic", "spy", "spy"]
        plain_rules.check_game(Rules.from_settings(record["rules"]).settings(), record)
        for number, hand in enumerate(record["hands"]):
            deals[record["board"], number].add(tuple(hand["dealt"]))
            deal_of |= dict.fromkeys(hand["dealt"], (record["board"], number))
    assert all(len(versions) == 1 for versions in deals.values())
    processes = [path.read_text().splitlines() for path in tmp_path.glob("seen-*")]
    assert len(processes) == 2 * 2 * 4
    assert all(len({deal_of[hand] for hand in seen}) == len(seen) for seen in processes)

    hands = sum(len(record["hands"]) for record in records)
    seats = [(record, record["seats"].index("greedy")) for record in records]
    wins = sum(1 / len(record["winners"]) for record, seat in seats if seat in record["winners"])
    for result in one, two:
        assert (result["games"], result["hands"]) == (14, hands)
        assert [bot["name"] for bot in result["bots"]] == ["spy", "spy", "greedy"]
        greedy = result["bots"][2]
        assert greedy["points_per_hand"] == sum(r["scores"][seat] for r, seat in seats) / hands
        assert greedy["win_rate"] == pytest.approx(wins / 14)


def test_deals_do_not_depend_on_the_bots_and_the_printed_seed_repeats_them():
    printed = hearts("match", "random", "--games", 1, "--rules", "one.toml", "--record", "a").stdout
    seed = re.search(r"Seed: (\w+)", printed)[1]
    hearts("match", "greedy", "--games", 1, "--rules", "one.toml", "--record", "b", "--seed", seed)
    first, second = (json.loads(Path(name).read_text())["hands"][0] for name in "ab")
    assert first["dealt"] == second["dealt"]
    assert first["plays"] != second["plays"]


def test_the_report_explains_the_first_fault_and_keeps_bots_text_harmless(tmp_path):
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            time.sleep(0.03)
            print("\\x1b[2Jthinking")
            raise ValueError("\\x1b[31mno idea")
    """
    bot = write_bot(tmp_path, "random", source)  # named like a module that the SDK imports
    done = hearts("match", bot, "--games", 2, "--rules", "one.toml")
    assert re.search(r"bot +win rate +mean place +points/hand +moons +time/decision", done.stdout)
    assert re.search(r"random +0.0% +4.00 .* 2 error", done.stdout)
    assert "heuristic #3" in done.stdout
    assert r"random failed with ValueError: \x1b[31mno idea" in done.stderr
    assert "board 0, seating 0, hand 1, the pass: passing left, holding " in done.stderr
    assert f'File "{bot}", line' in done.stderr
    assert "too slow for a ladder" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    (log,) = Path(re.search("output is in (.*)", done.stderr)[1]).glob("*.log")
    assert log.read_text().count("thinking\n") == 2
    again = hearts(*shlex.split(re.search("Ask it again with: hearts (.*)", done.stderr)[1]))
    assert "no idea" in again.stdout


def test_debug_shows_output_live_and_a_breakpoint_works(tmp_path):
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            breakpoint()
            return view.legal[:3]
    """
    command = "match", write_bot(tmp_path, "mine", source), "--games", 1, "--rules", "one.toml"
    done = hearts(*command, "--debug", input="p len(view.hand) * 100\nc\n")
    assert "[mine] (Pdb) 1300" in done.stderr
    assert "fault." not in done.stderr


def test_a_bot_started_by_hand_plays_at_its_address(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    assert "not listening" in hearts("match", address, code=2).stderr
    with subprocess.Popen(
        [sys.executable, write_bot(tmp_path, "mine")],
        env=os.environ | {"HEARTS_BOT_ADDRESS": address},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as bot:
        try:
            assert b"Listening" in bot.stderr.readline()
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen([HEARTS, "play", address, "--seed", "1"], **pipes) as game:
                # Another command that has called the bot, and waits, does not hold it.
                print("qc ac as", file=game.stdin, flush=True)
                assert any("You passed" in line for line in game.stdout)
                options = "--games", 2, "--rules", "one.toml"
                result = hearts_json("match", address, *options, timeout=30)
        finally:
            bot.kill()
    assert (result["games"], result["bots"][0]["faults"]) == (2, 0)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("nonesuch", "no bot 'nonesuch'.*greedy, heuristic"),
        ("~nobody-at-all", "no such file"),
        ("missing.py", "no such file"),
        (".", "has no bot.toml"),
        ("random random random random random", "hearts ladder run"),
        ("random --games 0", "--games"),
        ("random --move-time nan", "--move-time"),
        ("random --rules dutch", "neither a file nor one of standard"),
        ("random --rules broken.toml", "broken.toml: moon cannot be 'on'"),
        ("random --record one.toml", "already exists"),
        ("random --record no/such/folder.jsonl", "Cannot write"),
        ("broken.py --record new.jsonl", "(?s)broken did not start.*SyntaxError"),
        ("needy.py --jobs 1", "(?s)runs alone.*No module named 'idle'"),
        ("idle.py --jobs 1", r"must call serve\(\)"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(tmp_path, arguments, complaint):
    for name, text in {"broken.toml": 'moon = "on"', "broken.py": "def", "idle.py": ""}.items():
        Path(name).write_text(text)
    Path("needy.py").write_text("import idle")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = hearts("match", *arguments.split(), code=2)
    assert re.search(complaint, done.stderr)
    assert done.stdout == ""
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("ending", "jobs"),
    [(None, 2), ("SIGINT", 1), ("SIGINT", 2), ("SIGTERM", 1), ("SIGKILL", 1), ("SIGKILL", 2)],
)
def test_no_process_or_scratch_outlives_the_referee(tmp_path, ending, jobs):
    source = f"""
    import subprocess
    child = subprocess.Popen(["sleep", "300"], stdin=subprocess.DEVNULL)
    with open({str(tmp_path / "pids")!r}, "a") as file:
        print(os.getpid(), child.pid, file=file)

    class Mine(Lowest):
        def play(self, view):
            if view.game == 1500:
                time.sleep(0.5)
                Path({str(tmp_path / "stuck")!r}).touch()
                time.sleep(300)
            return view.legal[0]
    """
    bots = write_bot(tmp_path, "parent", source), *[write_bot(tmp_path, "lowest")] * 3
    options = f"--games {2 if ending is None else 8000} --jobs {jobs} --move-time 60"
    command = [HEARTS, "match", *bots, *options.split(), "--rules", "one.toml"]
    scratch = tmp_path / "t"
    scratch.mkdir()
    log, variables = tmp_path / "log", os.environ | {"TMPDIR": str(scratch)}
    with log.open("w") as errors, subprocess.Popen(command, env=variables, stderr=errors) as match:
        family = []
        if ending:
            wait_until((tmp_path / "stuck").exists, 60)
            family = [child.pid for child in psutil.Process(match.pid).children(recursive=True)]
            match.send_signal(signal.Signals[ending])
        assert match.wait(30) == {None: 0, "SIGKILL": -9}.get(ending, 1)
    assert "Traceback" not in log.read_text()
    family += map(int, (tmp_path / "pids").read_text().split())
    wait_until(lambda: not any(map(is_alive, family)) and not any(scratch.iterdir()), 10)


def test_ctrl_c_prints_and_records_what_has_finished():
    command = [HEARTS, "match", "greedy", "greedy", "greedy", "greedy", "--games", "1000000"]
    command += ["--rules", "one.toml", "--record", "games.jsonl", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as match:
        wait_until(lambda: Path("games.jsonl").exists() and Path("games.jsonl").stat().st_size, 90)
        match.send_signal(signal.SIGINT)
        out, err = match.communicate()
    result = json.loads(out)
    assert b"Interrupted after" in err
    assert result["interrupted"]
    assert 0 < result["games"] == len(Path("games.jsonl").read_text().splitlines())
