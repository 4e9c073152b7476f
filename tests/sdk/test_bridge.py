"""The stdio bridge, in this process, in front of real programs."""

import json
import shlex
import sys
import textwrap

import pytest
from google.protobuf.json_format import MessageToDict

from hearts_sdk import DECK, PRESETS, STANDARD, bridge, protocol
from hearts_sdk.bridge import PRACTICE_GAME, Bridge
from hearts_sdk.bridge_lines import Answer, read_answer, view_line
from hearts_sdk.bridge_pipes import BrokenProgramError
from hearts_sdk.protocol import messages

PRELUDE = """
import json, os, sys, time

def views():
    for line in sys.stdin:
        view = json.loads(line)
        yield view, view["legal"][: 8 if view["phase"] == "PHASE_PASS" else 2]
"""
# Unbuffered unless a test says otherwise, as the referee runs Python.
PYTHON = f"{shlex.quote(sys.executable)} -I -S"


@pytest.fixture
def start():
    bridges = []

    def start(source, rules=STANDARD, options="-u"):
        program = shlex.quote(PRELUDE + textwrap.dedent(source))
        bridges.append(Bridge(f"exec {PYTHON} {options} -c {program}"))
        request = messages.StartRequest(protocol_version=1, rules=protocol.rules_to_message(rules))
        assert bridges[-1].start(request).protocol_version == 1
        return bridges[-1]

    yield start
    for each in bridges:
        each.close()


def decide(bot, games, **events):
    """Any card would be legal next in turn, so a shifted answer is not caught by being illegal."""
    views = [
        messages.View(game=game, phase="PHASE_PLAY", legal=" ".join(DECK[game % 52 :] + DECK))
        for game in games
    ]
    return bot.decide(messages.DecideRequest(views=views, **events))


def right(games, but=()):
    return ["" if game in but else DECK[game % 52] for game in games]


@pytest.mark.parametrize(
    "view",
    [
        messages.View(),
        bridge.practice_view(protocol.rules_to_message(STANDARD)),
        messages.View(
            game=2**32 - 1, seed=2**32 - 2, phase=2, seat=3, hand_number=12, direction=3,
            hand="2C QS", legal="QS", plays="3S 4S", played_by=[1, 2], passed="2H 3H 4H",
            received="5H 6H 7H", points=[0, 1, 2, 3], scores=[-26, 5, 6, 7],
        ),
    ],
)  # fmt: skip
def test_a_line_is_the_protocols_own_json(view):
    mapped = MessageToDict(view, always_print_fields_with_no_presence=True)
    line = view_line(view, 1.5, [4, 5])
    assert json.loads(line) == mapped | {"endedGames": [4, 5], "bankSeconds": 1.5}
    assert line.index("\n") == len(line) - 1


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("QS", Answer("QS")),
        (" QS AH KH \r", Answer("QS AH KH")),
        ("10h,qs", Answer("10h,qs")),
        ("QS # safe # really\r", Answer("QS", "safe # really")),
        ("! at play\\nOops", Answer(error="at play\nOops")),
        ("!", Answer(error="no reason")),
        ("", None),
        ("playing QS", None),
        ("# QS", None),
    ],
)
def test_answers_are_told_from_stray_prints(line, answer):
    assert read_answer(line) == answer


def test_a_batch_larger_than_both_pipes_is_answered_in_order(start):
    bot = start("for view, move in views(): print(move, '#', 'x' * 300)")
    reply = decide(bot, range(3000))
    assert reply.moves == right(range(3000))
    assert set(reply.notes.values()) == {"x" * 200}
    assert not reply.errors


def test_the_program_hears_the_rules_and_which_games_have_ended(start):
    bot = start(
        """
        jack = json.loads(os.environ["HEARTS_START"])["rules"]["jackOfDiamonds"]
        for view, move in views():
            print(move, "#", jack, view["endedGames"])
        """,
        STANDARD._replace(jack_of_diamonds=-10),
    )
    decide(bot, [], ended_games=[7])
    reply = decide(bot, [1, 2], ended_games=[8])
    assert reply.notes == {0: f"-10 [{PRACTICE_GAME}, 7, 8]", 1: "-10 []"}


@pytest.mark.parametrize(
    ("misbehaviour", "message"),
    [
        ("print('thinking'); print(move)", "a stray print: 'thinking'"),
        ("print(move); time.sleep(0.05); print('done')", "a stray print: 'done'"),
        ("print(); print(move)", "a stray print: ''"),
        ("print(move); time.sleep(0.05); print(move)", "2 answers to one view"),
        ("print(None)", "no answer such as QS: 'None'"),
        ("print('hm...', end=''); print(move)", "no answer such as QS: 'hm..."),
        ("sys.stdout.buffer.write(b'\\xff\\n'); print(move)", "a stray print"),
        ("print('! out of ideas')", "out of ideas"),
    ],
)
@pytest.mark.parametrize("games", [[5], [5, 6, 7], [3, 4, 5]])
def test_a_bad_line_fails_its_own_decision_and_shifts_no_other(start, misbehaviour, message, games):
    bot = start(f"""
        for view, move in views():
            if view["game"] == 5:
                {misbehaviour}
            else:
                print(move)
        """)
    reply = decide(bot, games)
    assert reply.moves == right(games, but=[5])
    assert list(reply.errors) == [games.index(5)]
    assert message in reply.errors[games.index(5)]
    assert decide(bot, range(10, 20)).moves == right(range(10, 20))


@pytest.mark.parametrize(("extra", "message"), [("'once'", "'once'"), ("move", "2 answers")])
def test_a_line_that_is_printed_only_once_is_still_reported(start, extra, message):
    bot = start(f"""
        for count, (view, move) in enumerate(views()):
            if count == 3:
                print({extra})
            print(move)
        """)
    reply = decide(bot, range(6))
    [(index, error)] = reply.errors.items()
    assert message in error
    assert reply.moves == right(range(6), but=[index])


def test_a_slow_program_that_reads_ahead_is_not_shifted_by_its_stray_print(start):
    bot = start("""
        import queue, threading
        waiting = queue.Queue()
        threading.Thread(target=lambda: [*map(waiting.put, views()), os._exit(0)]).start()
        for view, move in iter(waiting.get, None):
            if view["game"] == 5:
                print("thinking")
            time.sleep(0.03)
            print(move)
        """)
    assert decide(bot, [4, 5, 6]).moves == right([4, 5, 6], but=[5])
    assert decide(bot, [7]).moves == right([7])


def test_a_banner_is_named_at_the_start(start):
    with pytest.raises(BrokenProgramError, match=r"stray print: 'MyBot 1\.0'.*standard error"):
        start("print('MyBot 1.0')\nfor view, move in views(): print(move)")


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("for view, move in views(): print(move)", ""),
        ("for view, move in views(): print(move, end='')", "-u"),
        ("sys.stdin.read()", "-u"),
    ],
)
def test_a_program_that_holds_back_its_answer_is_told_to_flush(start, monkeypatch, source, options):
    monkeypatch.setattr(bridge, "_PATIENCE_SECONDS", 0.1)
    with pytest.raises(BrokenProgramError, match="newline, and flush"):
        start(source, options=options)


def test_slow_loading_and_thinking_are_not_taken_for_buffering(start, monkeypatch):
    monkeypatch.setattr(bridge, "_PATIENCE_SECONDS", 0.1)
    bot = start("""
        time.sleep(0.5)
        for count, (view, move) in enumerate(views()):
            time.sleep(0 if count else 0.7)
            print(move)
        """)
    assert decide(bot, [1]).moves == right([1])


@pytest.mark.parametrize(
    ("ending", "code", "message"),
    [
        ("sys.exit(3)", 3, "ended early"),
        ("os.kill(os.getpid(), 9)", 137, "ended early"),
        ("while True: print('x' * 100_000)", 1, "over 4 MiB"),
    ],
)
def test_a_program_that_dies_or_floods_ends_the_bridge(start, ending, code, message):
    bot = start(f"""
        for view, move in views():
            if view["game"] == 5:
                {ending}
            print(move)
        """)
    with pytest.raises(BrokenProgramError, match=message) as raised:
        decide(bot, range(3000))
    assert raised.value.code == code


def test_the_program_gets_only_whole_lines_and_time_to_save_its_work(start, tmp_path):
    saved = tmp_path / "saved"
    bot = start(f"for view, move in views(): print(move)\nopen({str(saved)!r}, 'w')")
    decide(bot, [1])
    bot.close()
    assert saved.exists()


@pytest.mark.parametrize("rules", [*PRESETS.values(), STANDARD._replace(passing=(4,))])
def test_the_practice_view_obeys_the_rules(rules):
    message = protocol.rules_to_message(rules)
    view = bridge.practice_view(message)
    assert view.direction == message.passing[0]
    assert len(set(view.hand.split())) == 13
    assert set(view.legal.split()) <= set(view.hand.split())
    if view.phase == messages.PHASE_PASS:
        assert not set(view.legal.split()) & set(message.unpassable.split())
    else:
        assert view.legal.split() == [card for card in view.hand.split() if card[1] == "C"]
