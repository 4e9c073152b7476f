import numpy as np
from google.protobuf import text_format
from hypothesis import given
from hypothesis import strategies as st

from hearts_referee import wire
from hearts_referee.deal import Dealer
from hearts_referee.spelling import read_moves
from hearts_referee.tables import Tables
from hearts_sdk import DECK, STANDARD, View, parse_cards
from hearts_sdk.cards import card_set
from hearts_sdk.packed import pack_message
from hearts_sdk.protocol import messages


def cards(most):
    return st.sets(st.sampled_from(DECK), max_size=most).map(sorted).map(" ".join)


def fours(bits):
    return st.lists(st.integers(-(2**bits), 2**bits - 1), min_size=4, max_size=4)


@st.composite
def views(draw):
    seats = draw(st.lists(st.integers(0, 3), max_size=52) | st.just([0] * 52))
    return messages.View(
        **{name: draw(st.integers(0, 2**32 - 1)) for name in ("game", "seed", "hand_number")},
        **{name: draw(st.integers(1, 3)) for name in ("phase", "direction")},
        **{name: draw(cards(13)) for name in ("hand", "legal")},
        **{name: draw(cards(3)) for name in ("passed", "received")},
        seat=draw(st.integers(0, 3)),
        points=draw(fours(15)),
        scores=draw(fours(31)),
        plays=" ".join(draw(st.permutations(DECK))[: len(seats)]),
        played_by=seats,
    )


def request_of(rows, into="views", as_packed=False):
    return messages.DecideRequest.FromString(wire.encode(rows, into, as_packed))


@given(st.lists(views(), min_size=1, max_size=3), st.sampled_from(["views", "ended_hands"]))
def test_protobuf_reads_back_exactly_what_was_written(batch, into):
    data = b"".join(map(pack_message, batch))
    rows = np.frombuffer(data, wire.ROW)
    assert request_of(rows, into) == messages.DecideRequest(**{into: batch})
    assert request_of(rows, into, True) == messages.DecideRequest(**{f"packed_{into}": data})


@given(views())
def test_a_packed_view_says_all_that_the_message_does(message):
    view = View(pack_message(message), STANDARD)
    assert view.is_passing == (message.phase == messages.PHASE_PASS)
    for name in set(messages.View.DESCRIPTOR.fields_by_name) - {"phase"}:
        sent, read = getattr(message, name), getattr(view, name)
        assert read == (sent if isinstance(sent, int) else tuple(_items(sent))), name


def _items(field):
    return field.split() if isinstance(field, str) else field


def test_a_packed_view_is_laid_out_as_the_protocol_says():
    sets = {"hand": "2C AS", "legal": "2D", "passed": "2H", "received": "3C"}
    numbers = {"game": 1, "seed": 2, "hand_number": 3, "phase": 2, "seat": 1, "direction": 4}
    lists = {"scores": [5, 6, 7, -1], "points": [8, 9, 10, -2], "played_by": [3, 0]}
    assert pack_message(messages.View(**sets, **numbers, **lists, plays="2S AS")) == bytes.fromhex(
        "0100000000000800 0200000000000000 0400000000000000 1000000000000000"
        "01000000 02000000 03000000 05000000 06000000 07000000 ffffffff 0800 0900 0a00 feff"
        "0200 0100 0400 0200 c3 33" + "00" * 50
    )


def test_a_person_can_read_a_request():
    tables, slot = Tables(STANDARD, Dealer(b"golden"), 0, 1), np.array([0])
    tables.start_games(slot, slot + 7, slot)
    (view,) = request_of(tables.views(slot, slot + 2, tables.legal(slot, slot + 2))).views
    assert text_format.MessageToString(
        view, as_one_line=True, use_short_repeated_primitives=True
    ) == (
        "game: 7 seed: 866919833 phase: PHASE_PASS seat: 2 hand_number: 1 "
        'direction: DIRECTION_LEFT hand: "4C 4D 5H 7S 8D 8S 9D TS JD JH JS QH KH" '
        'legal: "4C 4D 5H 7S 8D 8S 9D TS JD JH JS QH KH" points: [0, 0, 0, 0] scores: [0, 0, 0, 0]'
    )


def test_answers_are_read_strictly():
    good = ["QS", "qs", "10d", "QS AH 2C", "q♠, ah"]
    assert read_moves(good).tolist() == [card_set(parse_cards(text)) for text in good]
    bad = ["", " ", "QS QS", "QS QS AH", "QS qs AH", "ZZ", "QS ZZ", "QS ZZ AH", "QS " * 99]
    assert not read_moves(bad).any()
