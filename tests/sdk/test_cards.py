import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearts_sdk import DECK, QUEEN, SPADES, Card, MalformedCardError, parse_cards
from hearts_sdk.cards import card_set, cards_in


@pytest.mark.parametrize("text", ["QS", "qs", " Qs ", "Q♠", "Q♠\ufe0f"])
def test_a_card_is_read_as_people_write_it(text):
    card = Card(text)
    assert (str(card), card.rank, card.suit, card.points) == ("QS", QUEEN, SPADES, 13)


def test_lists_take_tens_and_commas():
    assert parse_cards("10d, 2c  TH") == ("TD", "2C", "TH")


@pytest.mark.parametrize("text", ["", "1S", "SQ", "QSS", "Q"])
def test_a_malformed_card_says_how_to_write_one(text):
    with pytest.raises(MalformedCardError, match="as in QS"):
        Card(text)


def test_comparing_a_card_with_something_else_says_what_is_wrong():
    assert Card("JH") > "10h"
    with pytest.raises(TypeError, match="with None: only with another card"):
        assert Card("JH") < None
    with pytest.raises(TypeError, match=r"with 10: compare its \.rank"):
        assert Card("JH") >= 10


def test_cards_order_by_rank_then_suit_and_not_as_text():
    assert sorted(parse_cards("AC KS TH TC 9S")) == ["9S", "TC", "TH", "KS", "AC"]
    assert Card("AC") > "KS"
    assert Card("TC") <= Card("TC") < Card("TD")


def test_a_card_is_its_name_in_lists_and_sets():
    assert "QS" in DECK
    assert Card("QS") in {"QS"}
    assert "QS" in set(DECK)


def test_copies_are_the_same_card():
    assert pickle.loads(pickle.dumps(DECK[7])) is copy.deepcopy(DECK[7]) is DECK[7]


@given(st.sets(st.sampled_from(DECK)))
def test_card_sets_round_trip(cards):
    assert cards_in(card_set(cards)) == tuple(sorted(cards))
