import json
import re

import pytest

from hearts_referee.deal import Dealer
from hearts_referee.person import PLACES, LeftTheTableError, Person
from hearts_referee.scoresheet import Scoresheet
from hearts_referee.seating import Seating
from hearts_referee.tables import Tables
from hearts_sdk import Rules
from hearts_sdk.settings import PRESETS
from in_process import FixedDealer, LocalPlayer, Random

CARD = re.compile(r"\b[2-9TJQKA][CDHS]\b")
SUITS = [" ".join(rank + suit for rank in "23456789TJQKA") for suit in "CDHS"]


def play(rules, screen, typed=(), dealer=None):
    """The person types these lines, and after them the first cards on offer."""
    typed = iter(typed)

    def prompt(words):
        offered = CARD.findall(words) or CARD.findall([s for s in screen if "You hold" in s][-1])
        screen.append(words)
        return next(typed, " ".join(offered[: 3 if "Pass" in words else 1]).lower())

    tables = Tables(rules, dealer or Dealer(b"person"), 0, 1)
    players = [Person(rules, screen.append, prompt), *(LocalPlayer(Random, rules) for _ in "abc")]
    turns = Seating(tables, Scoresheet(tables, PLACES), players, [0]).play()
    (outcome,) = (outcome for turn in turns for outcome in turn)
    return json.loads(outcome.record)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_whole_game_shows_every_trick_and_no_hidden_card(preset):
    screen = []
    record = play(PRESETS[preset], screen)
    assert record["faults"] == []
    told = "\n".join(screen).split("=== Hand")[1:]
    for number, (hand, text) in enumerate(zip(record["hands"], told, strict=True)):
        plays = hand["plays"].split()
        finished = re.findall(r"^Trick \d+: (.*) takes? ", text, re.MULTILINE)
        assert CARD.findall(" ".join(finished)) == plays
        # Others' cards first appear in the order played, and none before the person's next card.
        own = {*hand["dealt"][0].split(), *hand["passed"][(3, 1, 2, 0)[number % 4]].split()}
        shown = [card for card in dict.fromkeys(CARD.findall(text)) if card not in own]
        assert shown == [card for card in plays if card not in own]
        before_the_pass = text.partition("Pass three")[0] if hand["passed"][0] else ""
        assert set(CARD.findall(before_the_pass)) <= set(hand["dealt"][0].split())
    assert screen[-1].split() == ["score", *map(str, record["scores"])]


def test_mistakes_are_explained_and_cost_nothing():
    screen = []
    low, high = "2C 3C 4C 5C 6C 7C", "8C 9C TC JC QC KC AC"
    dealer = FixedDealer(
        f"{high} 2H 3H 4H 5H 6H QS",
        f"{low} 7H 8H 9H TH JH QH KH",
        SUITS[1],
        SUITS[3].replace("QS", "AH"),
    )
    rules = Rules.from_settings({"max_hands": 1, "passing": ["none"]})
    typed = ["zz", "\x1b[2J", "2d", "2h", "8c 9c", "", "score", "3", "10"]
    typed += ["tricks", "2h", "q", "Q♠"]
    record = play(rules, screen, typed, dealer)
    said = "\n".join(screen)
    for words in (
        '"zz" is not a card',
        "Not 2D: you do not hold that card",
        "Not 2H: clubs were led and you hold 8C",
        "Type one card",
        "No legal card has the rank 3",
        "The rank alone will do",
        "Not 2H: hearts are not broken",
        "That could be QC or QS",
        "(forced)",
    ):
        assert words in said
    assert "\x1b" not in said
    assert record["hands"][0]["plays"].split()[3:5] == ["TC", "QS"]
    assert record["faults"] == []


def test_a_moon_is_announced():
    screen = []
    rules = Rules.from_settings({"max_hands": 1, "passing": ["none"]})
    play(rules, screen, dealer=FixedDealer(*SUITS))
    assert "You shot the moon!" in screen


@pytest.mark.parametrize("line", ["quit", " EXIT\n", None])
def test_leaving(line):
    with pytest.raises(LeftTheTableError):
        play(Rules(), [], [line])
