"""Misbehaving bots, as real processes."""

import os
import signal
import subprocess
import time

import psutil
import pytest

import plain_rules
from hearts_referee.clock import LADDER_CLOCK, Clock, Pace, Stopwatch, TimeControl
from hearts_referee.log import MOST_LOG_BYTES
from hearts_sdk import Rules
from stints import ONE_HAND, play_stint_of
from support import HEARTS, wait_until, write_bot

# Tight enough to wait out, loose enough for a busy machine.
SHORT_CLOCK = TimeControl(allowance=0.01, bank=1.0, start=60)
# Makes a Python bot take readable views by single calls, as bots in other languages do.
PLAIN_CALLS = """
    import hearts_sdk
    from types import SimpleNamespace
    from hearts_sdk.answers import _PerGame
    from hearts_sdk.protocol import messages

    def greet(self, request, start=_PerGame.start):
        hooked = start(self, request).wants_ended_hands
        reply = messages.StartResponse(protocol_version=1, wants_ended_hands=hooked)
        return SimpleNamespace(SerializeToString=reply.SerializeToString)

    _PerGame.start = greet
    hearts_sdk.protocol.STREAM_SERVICE = "unused"
"""
both_kinds_of_call = pytest.mark.parametrize("calls", ["", PLAIN_CALLS], ids=["stream", "plain"])


def test_each_illegal_move_faults_one_game_and_the_substitute_obeys_the_rules(tmp_path):
    rules = Rules.from_settings({"max_hands": 2, "unpassable": [f"{r}C" for r in "23456789TJ"]})
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            legal = view.legal
            kept = [card for card in view.hand if card not in legal]
            wrong = [legal[:2], legal[:4], [legal[0]] * 3, [*legal[:3], legal[0]],
                     [*legal[:2], view.unseen[-1]], [*legal[:2], *kept[:1]], []]
            return wrong[view.game] if view.game < 7 else legal[:3]

        def play(self, view):
            wrong = [card for card in view.hand if card not in view.legal]
            if view.game == 7 and wrong and view.suit_led == view.legal[0].suit:
                print("my last words")
                return wrong[0]
            return view.legal[0]
    """
    played = play_stint_of(tmp_path, source, boards=10, rules=rules)
    assert played.causes() == dict.fromkeys(range(8), "illegal")
    faults = played.faults()
    assert "all different" in faults[2].message
    assert "does not hold" in faults[4].message
    assert "do not let it be passed" in faults[5].message
    assert "were led and it holds" in faults[7].message
    assert faults[7].output == "my last words"
    for record in played.records:
        plain_rules.check_game(rules.settings(), record)


def test_a_crash_in_a_batch_of_a_thousand_faults_one_game(tmp_path):
    source = """
    class Mine(BatchBot):
        def decide(self, views):
            if any(view.game == 700 and view.trick_number > 2 for view in views):
                print("dying in a call of", len(views))
                os.abort()
            return [view.legal[:3] if view.is_passing else view.legal[0] for view in views]
    """
    played = play_stint_of(tmp_path, source, boards=1000)
    assert played.causes() == {700: "crash"}
    assert "SIGABRT" in played.faults()[700].message
    assert "dying in a call of 1\n" in played.faults()[700].output + "\n"
    assert played.output[0].count(b"dying") == 2


def test_a_crash_does_not_cost_other_games_the_state_set_up_in_their_pass(tmp_path):
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            self.gave = view.rng.sample(view.legal, 3)
            return self.gave

        def play(self, view):
            if view.game == 9 and view.trick_number > 4:
                os._exit(1)
            assert set(self.gave) == set(view.passed)
            return view.legal[0]
    """
    assert play_stint_of(tmp_path, source, boards=24).causes() == {9: "crash"}


@both_kinds_of_call
def test_a_hang_faults_one_game_and_its_late_reply_is_dropped(tmp_path, calls):
    source = """
    class Mine(Lowest):
        def play(self, view):
            if view.game == 5:
                time.sleep(1.5)
            return view.legal[0]
    """
    played = play_stint_of(tmp_path, calls + source, boards=8, clock=SHORT_CLOCK)
    assert played.causes() == {5: "timeout"}
    calm = play_stint_of(tmp_path, boards=8).records
    assert [r["hands"] for r in played.records] == [r["hands"] for r in calm]


def test_a_bot_that_always_hangs_forfeits_so_the_match_ends(tmp_path):
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            print("asked")
            time.sleep(1000)
    """
    played = play_stint_of(tmp_path, source, boards=200, clock=SHORT_CLOCK)
    assert played.causes() == dict.fromkeys(range(200), "timeout")
    assert sum(not failure.forfeit for failure in played.faults().values()) == 3
    assert played.output[0].count(b"asked") == 3
    assert not any(played.faults(bot) for bot in (1, 2, 3))


def test_each_failure_has_its_true_cause(tmp_path):
    raises = "class Mine(Lowest):\n    def play(self, view): return 1 / 0"
    exits = "class Mine(Lowest):\n    def play(self, view): print('bye'); os._exit(7)"
    played = play_stint_of(tmp_path, raises, exits, "import nonesuch")
    error, crash, start = (played.faults(bot)[0] for bot in range(3))
    assert (error.cause, error.message) == (
        "error",
        "failed with ZeroDivisionError: division by zero",
    )
    assert "return 1 / 0" in error.output
    assert (crash.cause, crash.message, crash.output) == ("crash", "exited with code 7", "bye")
    assert start.cause == "start"
    assert "No module named 'nonesuch'" in start.output
    assert played.records[0]["winners"] == [3]


def test_a_bot_that_fails_only_on_big_batches_is_asked_in_smaller_ones(tmp_path):
    source = """
    class Mine(BatchBot):
        def decide(self, views):
            if len(views) > 8:
                os._exit(1)
            return [view.legal[:3] if view.is_passing else view.legal[0] for view in views]
    """
    assert play_stint_of(tmp_path, source, boards=40).faults() == {}


@pytest.mark.parametrize(
    ("misstep", "message"),
    [
        ("raise OSError('torn')", "failed the call with UNKNOWN"),
        ("raise StopIteration", "ended the stream without answering"),
        ("return type(reply)(notes={0: 'x' * (5 << 20)})", "RESOURCE_EXHAUSTED"),
    ],
)
def test_a_broken_stream_faults_one_game_and_another_is_opened(tmp_path, misstep, message):
    source = f"""
    from hearts_sdk.answers import _PerGame

    def decide(self, request, decide=_PerGame.decide):
        reply = decide(self, request)
        if reply.notes:
            {misstep}
        return reply

    _PerGame.decide = decide
    print("started")

    class Mine(Lowest):
        def play(self, view):
            view.note("now" * (view.game == 2))
            return view.legal[0]
    """
    played = play_stint_of(tmp_path, source, boards=4)
    assert played.causes() == {2: "error"}
    assert message in played.faults()[2].message
    assert played.output[0].count(b"started") == 1


def test_a_reply_that_nobody_asked_for_does_not_put_later_ones_out_of_step(tmp_path):
    source = """
    import grpc

    def chatty(answer, handler=grpc.stream_stream_rpc_method_handler, spare=[b""]):
        def replies(requests, context):
            for reply in answer(requests, context):
                yield reply
                if spare:
                    yield spare.pop()

        return handler(replies)

    grpc.stream_stream_rpc_method_handler = chatty
    Mine = Lowest
    """
    assert len(play_stint_of(tmp_path, source, boards=8).faults()) <= 1


def test_a_bot_may_think_in_a_forked_child(tmp_path):
    source = """
    class Mine(Lowest):
        def play(self, view):
            if os.fork() == 0:
                time.sleep(0.01)
                os._exit(0)
            assert os.wait()[1] == 0
            return view.legal[0]
    """
    assert play_stint_of(tmp_path, source, boards=4).faults() == {}


def test_a_flood_of_output_changes_nothing_and_its_end_is_kept(tmp_path):
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            for _ in range(400):
                sys.stdout.buffer.write(bytes(range(256)) * 1024)
            print("\\nQS\\nthe end", file=sys.stderr)
            return super().pass_cards(view)
    """
    played = play_stint_of(tmp_path, source, clock=TimeControl(60, 2, 60))
    assert played.faults() == {}
    assert played.output[0].endswith(b"the end\n")
    assert len(played.output[0]) < 100 * MOST_LOG_BYTES  # one capped piece for each report


def test_start_up_is_not_charged_to_the_clock(tmp_path):
    source = """
    time.sleep(5)
    class Mine(Lowest):
        def pass_cards(self, view):
            time.sleep(1)
            return super().pass_cards(view)
    """
    assert play_stint_of(tmp_path, source, clock=LADDER_CLOCK).faults() == {}


def test_a_bot_that_never_listens_is_given_up_on(tmp_path):
    played = play_stint_of(tmp_path, "time.sleep(1000)", clock=TimeControl(1, 2, start=1))
    assert played.causes() == {0: "start"}


def test_half_the_allowance_never_times_out_even_if_the_host_stands_still(tmp_path):
    busy = write_bot(
        tmp_path,
        "busy",
        f"""
        class Mine(Lowest):
            def play(self, view):
                Path({str(tmp_path / "playing")!r}).write_text(str(os.getpid()))
                until = time.process_time() + 0.01
                while time.process_time() < until:
                    pass
                return view.legal[0]
        """,
    )
    (tmp_path / "rules.toml").write_text("max_hands = 1")
    options = ["--games", "4", "--move-time", "0.02", "--rules", "rules.toml", "--json"]
    command = [HEARTS, "match", *[busy] * 4, *options]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as match:
        wait_until((tmp_path / "playing").exists)
        family = [match.pid, *(child.pid for child in psutil.Process(match.pid).children(True))]
        for number in signal.SIGSTOP, signal.SIGCONT:
            for pid in family:
                os.kill(pid, number)
            time.sleep(3 * (number == signal.SIGSTOP))
        assert match.communicate()[0].count('"faults": 0') == 4


@both_kinds_of_call
def test_state_on_self_is_right_in_a_thousand_interleaved_games(tmp_path, calls):
    source = """
    class Mine(Lowest):
        def hand_started(self, view):
            self.seen, self.passed = [], None

        def card_played(self, seat, card):
            self.seen.append(card)

        def pass_cards(self, view):
            self.passed = view.legal[-3:]
            return self.passed

        def play(self, view):
            assert tuple(self.seen) == view.plays and self.passed == view.passed
            return view.legal[0]

        def hand_ended(self, view):
            assert len(set(self.seen)) == 52
            print(end=".")
    """
    two_hands = ONE_HAND._replace(max_hands=2)
    played = play_stint_of(tmp_path, calls + source, boards=1000, rules=two_hands)
    assert played.faults() == {}
    assert played.output[0] == b"." * 2000


def test_the_bank_is_spent_refilled_and_capped():
    clock = Clock(TimeControl(allowance=0.5, bank=2, start=1))
    assert (clock.limit(1), clock.limit(4), clock.limit(100)) == (2.5, 4, 5)
    clock.charge(1, 2)
    assert clock.limit(1) == 1
    clock.charge(100, 0)
    assert clock.limit(1) == 2.5


def test_calls_are_sized_to_a_quarter_of_a_second():
    for each, size in (0.001, 250), (3.0, 1):
        pace = Pace()
        for _ in range(10):
            pace.measure(pace.call_size, pace.call_size * each)
        assert abs(pace.call_size - size) <= size // 100


def test_the_stopwatch_leaves_out_a_spell_without_ticks():
    times = iter([0, 0.1, 0.2, 60.2, 60.2, 60.3])
    stopwatch = Stopwatch(lambda: next(times))
    stopwatch.tick()
    assert stopwatch.now() == pytest.approx(0.2)
    assert stopwatch.now() == pytest.approx(0.4)
    stopwatch.tick()
    assert stopwatch.now() == pytest.approx(0.5)
