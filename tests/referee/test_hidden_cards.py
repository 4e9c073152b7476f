"""A seat's requests, and their sequence, depend on nothing that it cannot see."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import plain_rules
from hearts_referee import player, stint, wire
from hearts_referee.clock import NO_CLOCK, Pace
from hearts_referee.connection import Connection
from hearts_referee.deal import Dealer
from hearts_referee.program import find_bot
from hearts_referee.spec import MatchSpec, Stint
from hearts_sdk import parse_cards
from hearts_sdk.cards import card_set
from hearts_sdk.protocol import messages
from in_process import play_records
from stints import ONE_HAND
from support import write_bot

BOARDS, SHOWN = 24, 24  # the two worlds agree on the first six tricks of each board

SCRIPTED = """
import json
SCRIPT = json.loads(Path({path!r}).read_text())

class Mine(Lowest):
    def pass_cards(self, view):
        return SCRIPT[view.game]["passed"][view.seat]

    def play(self, view):
        card = SCRIPT[view.game]["plays"].split()[len(view.plays)]
        return card if card in view.legal else view.legal[0]
"""


def reshuffle(hand, rng):
    """Another hand that looks the same from seat 0 until SHOWN cards have been played."""
    shown = {*hand["plays"].split()[:SHOWN], *hand["passed"][0].split(), *hand["passed"][3].split()}
    for _ in range(200):
        one, other = rng.sample(
            [c for c in " ".join(hand["dealt"][1:]).split() if c not in shown], 2
        )
        swap = {one: other, other: one}

        def swapped(text, swap=swap):
            return " ".join(swap.get(card, card) for card in text.split())

        changed = hand | {key: list(map(swapped, hand[key])) for key in ("dealt", "passed")}
        if is_legal_while_shown(changed):
            hand = changed
    return hand


def is_legal_while_shown(hand):
    reached = []
    try:
        plain_rules.check_hand(ONE_HAND.settings(), 1, hand, lambda *turn: reached.append(turn))
    except AssertionError:
        return len(reached) > SHOWN
    return True


def requests_to_seat_zero(hands, folder, monkeypatch):
    class Stacked(Dealer):
        def deal(self, boards, hand_numbers):
            dealt = [hands[board]["dealt"] for board in boards]
            return np.array([[card_set(parse_cards(text)) for text in each] for each in dealt])

    sent = []
    real_decide, real_measure = Connection.decide, Pace.measure

    def decide(self, request, limit):
        sent.append((self._program.name, request))
        return real_decide(self, request, limit)

    (folder / "script.json").write_text(json.dumps(hands))
    bot = find_bot(str(write_bot(folder, "bot", SCRIPTED.format(path=str(folder / "script.json")))))
    programs = (replace(bot, name="watched"), bot, bot, bot)
    with monkeypatch.context() as patch:
        patch.setattr(stint, "Dealer", Stacked)
        patch.setattr(Connection, "decide", decide)
        # Batch sizes follow measured time, so time must be the same in both worlds.
        patch.setattr(player.Pace, "measure", lambda s, n, _: real_measure(s, n, n * 1e-4))
        spec = MatchSpec(programs, b"s" * 32, BOARDS * 4, ONE_HAND, NO_CLOCK)
        stint.play_stint(spec, Stint(0, range(BOARDS)), lambda _: None)
    own, others = [], 0
    for name, request in sent:
        views = np.frombuffer(messages.DecideRequest.FromString(request).packed_views, wire.ROW)
        if (views["count"] > SHOWN - 4).any():
            return own, others
        own += [request] * (name == "watched")
        others += len(views) * (name != "watched")
    return pytest.fail("the hands never got that far")


def test_reshuffling_hidden_cards_changes_no_byte_of_any_request(tmp_path, monkeypatch):
    hands = [record["hands"][0] for record in play_records(boards=BOARDS, rules=ONE_HAND)]
    rng = random.Random(1)
    reshuffled = [reshuffle(hand, rng) for hand in hands]
    assert all(a["dealt"] != b["dealt"] for a, b in zip(hands, reshuffled, strict=True))
    first, asked_first = requests_to_seat_zero(hands, tmp_path, monkeypatch)
    second, asked_second = requests_to_seat_zero(reshuffled, tmp_path, monkeypatch)
    assert asked_first != asked_second, "the opponents' forced plays should differ"
    assert len(first) > 5
    assert first == second
