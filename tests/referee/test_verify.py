import gzip
import json
import random

import pytest

from hearts_referee import verify
from hearts_referee.record import parse_record
from hearts_referee.rerun import hands_of
from hearts_referee.verify import MOST_PROBLEMS, verify_file
from hearts_sdk import Rules
from hearts_sdk.settings import PRESETS
from in_process import Random, play_records
from recorded_games import SHORT, as_lines, bare, match_records, write_records

ODD = Rules.from_settings(
    {"end_score": 20, "ties": "play_on", "moon": "shooter_subtracts", "jack_of_diamonds": -10}
    | {"no_tricks": -5, "unpassable": ["2C", "QS"], "any_club_opens": True, "passing": ["across"]}
)


def test_true_games_under_mixed_rules_pass(tmp_path):
    rules = ODD, PRESETS["hartenjagen"]._replace(end_score=40)
    records = match_records() + [r for each in rules for r in play_records(boards=40, rules=each)]
    verdict = verify_file(write_records(tmp_path, records))
    assert verdict.problems == {}
    assert (verdict.games, verdict.faults, verdict.deals_unchecked) == (88, 2, 0)
    assert verdict.hands == sum(len(record["hands"]) for record in records)


def test_bare_records_pass_with_their_deals_unchecked(tmp_path):
    verdict = verify_file(write_records(tmp_path, map(bare, match_records())))
    assert (verdict.problems, verdict.games, verdict.deals_unchecked) == ({}, 8, 8)


def test_the_views_are_those_that_the_bot_was_sent():
    sent = []

    class Spy(Random):
        def play(self, view):
            sent.append(view._data)
            return super().play(view)

        def pass_cards(self, view):
            sent.append(view._data)
            return super().pass_cards(view)

        def hand_ended(self, view):
            sent.append(view._data)

    (record,) = play_records((Spy, Random, Random, Random), rules=SHORT, seating=3)
    again = []
    for hand in hands_of(parse_record(json.dumps(record))):
        rows = [turn.row for turn in hand.turns if turn.seat == 3 and not turn.forced]
        again += [row.tobytes() for row in [*rows, hand.endings[3:]]]
    assert len(sent) > 30
    assert again == sent


def swap(text, first, second):
    cards = text.split()
    cards[first], cards[second] = cards[second], cards[first]
    return " ".join(cards)


def in_hand(number, key, change):
    def edit(record):
        record["hands"][number - 1][key] = change(record["hands"][number - 1][key])

    return edit


def in_game(key, change):
    return lambda record: record.update({key: change(record[key])})


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (in_hand(2, "dealt", lambda d: d[::-1]), "hand 2 is not the deal that the secret gives"),
        (in_hand(2, "dealt", lambda d: [d[0], *d[:3]]), "hand 2: a card is dealt twice"),
        (in_hand(2, "dealt", lambda d: [*d[:3], d[3][3:]]), '"dealt" for seat 3 holds 12 cards'),
        (in_hand(1, "plays", lambda p: p + " 2C"), 'hand 1: "plays" holds 53 cards, not 52'),
        (in_hand(1, "plays", lambda p: "2♣" + p[2:]), '"2♣", which is not a card'),
        (in_hand(1, "plays", lambda p: p + " "), "one space between cards"),
        (in_hand(2, "plays", lambda p: swap(p, 4, 5)), "hand 2, trick 2: "),
        (in_hand(2, "plays", lambda p: swap(p, 0, 1)), "which is not legal"),
        (in_hand(1, "passed", lambda p: p[::-1]), "hand 1, the pass: c (seat 0) passed"),
        (in_hand(1, "passed", lambda p: ["", *p[1:]]), "when asked for three cards"),
        (in_hand(1, "passed", lambda p: [""] * 4), "hand 1 has a pass, but none is recorded"),
        (in_hand(4, "passed", lambda p: ["2C 3C 4C"] * 4), "hand 4 has no pass, but one is"),
        (in_hand(3, "points", lambda p: [27, *p[1:]]), "hand 3: the points are given as [27,"),
        (in_game("hands", lambda h: h[:3]), "stops after hand 3, but the game is not over"),
        (in_game("hands", lambda h: h + h), "over after hand 4, but the record goes on"),
        (in_game("scores", lambda s: [-1, *s[1:]]), "the scores are given as [-1,"),
        (in_game("places", lambda p: [1, 1, 1, 1]), "the places are given as [1, 1, 1, 1]"),
        (in_game("winners", lambda w: [2]), "the winners are given as [2]"),
        (in_game("board", lambda b: 9), "hand 1 is not the deal"),
        (in_game("secret", lambda s: "00" + s[2:]), "hand 1 is not the deal"),
        (in_game("seats", lambda s: s[::-1]), "the names are out of order"),
        (in_game("rules", lambda r: r | {"end_score": 5}), "over after hand 1"),
        (in_game("faults", lambda f: f + f), "a (seat 2) has two faults"),
        (in_game("faults", lambda f: [f[0] | {"hand": 9}]), "a hand that was never played"),
        (in_game("faults", lambda f: [f[0] | {"hand": 1}]), "its substitute would not have"),
    ],
)
def test_an_edit_gets_its_line_and_cause(tmp_path, edit, cause):
    records = match_records()
    edit(records[2])
    verdict = verify_file(write_records(tmp_path, records))
    assert list(verdict.problems) == [3]
    assert cause in verdict.problems[3]
    assert verdict.games == 7


def test_no_change_to_one_character_of_the_play_goes_unseen(tmp_path, monkeypatch):
    record = match_records()[0]
    record["hands"] = bare(record)["hands"]
    line, chance, lines = json.dumps(record), random.Random(1), []
    for at in chance.sample(range(line.index('"hands"'), len(line)), 600):
        if line[at].isalnum():
            other = chance.choice("123456789TJQKACDHS".replace(line[at], ""))
            lines.append(line[:at] + other + line[at + 1 :])
    monkeypatch.setattr(verify, "MOST_PROBLEMS", 1000)
    (tmp_path / "g").write_text("\n".join(lines))
    assert len(verify_file(tmp_path / "g").problems) == len(lines) > 300


def test_workers_find_the_same_problems(tmp_path, monkeypatch):
    records = match_records() + match_records()
    records[11]["seats"].reverse()
    records[9]["scores"][0] += 1
    path = tmp_path / "games.jsonl.gz"
    path.write_bytes(gzip.compress(as_lines(records))[:-40])
    alone = verify_file(path)
    assert list(alone.problems) == [10, 12, 16]
    monkeypatch.setattr(verify, "_BATCH_BYTES", 1)
    assert verify_file(path, jobs=2) == alone


def test_a_file_of_something_else_is_given_up_early(tmp_path):
    (tmp_path / "g").write_bytes(b"x\n" * 100_000)
    assert list(verify_file(tmp_path / "g").problems) == list(range(1, MOST_PROBLEMS + 1))
