import numpy as np
from google.protobuf import text_format
from hypothesis import given
from hypothesis import strategies as st

from hearts_referee import wire
from hearts_referee.deal import Dealer
from hearts_referee.spelling import read_moves
from hearts_referee.tables import Tables
from hearts_sdk import DECK, STANDARD, parse_cards
from hearts_sdk.cards import card_set
from hearts_sdk.protocol import messages


def cards(most):
    return st.lists(st.sampled_from(DECK), max_size=most).map(" ".join)


@st.composite
def views(draw):
    words = st.integers(0, 2**32 - 1)
    fours = st.lists(st.integers(-(2**31), 2**31 - 1), min_size=4, max_size=4)
    seats = draw(st.lists(st.integers(0, 3), max_size=52) | st.just([0] * 52))
    return {
        **{name: draw(words) for name in ("game", "seed", "seat", "hand_number")},
        **{name: draw(st.integers(1, 3)) for name in ("phase", "direction")},
        **{name: draw(cards(13)) for name in ("hand", "legal")},
        **{name: draw(cards(3)) for name in ("passed", "received")},
        **{name: draw(fours) for name in ("points", "scores")},
        "plays": " ".join(DECK[: len(seats)]),
        "played_by": seats,
    }


@given(st.lists(views(), min_size=1, max_size=3))
def test_protobuf_reads_back_exactly_what_was_written(batch):
    # Stale seats lie beyond the plays in the referee's arrays too.
    padded = [view | {"played_by": (view["played_by"] + [2] * 52)[:52]} for view in batch]
    columns = {name: np.array([view[name] for view in padded]) for name in batch[0]}
    columns = {name: c.astype("S") if c.dtype.kind == "U" else c for name, c in columns.items()}
    request = messages.DecideRequest.FromString(wire.encode(wire.view_rows(**columns)))
    assert request == messages.DecideRequest(views=batch)
    assert set(batch[0]) == set(messages.View.DESCRIPTOR.fields_by_name)


def test_a_person_can_read_a_request():
    tables, slot = Tables(STANDARD, Dealer(b"golden"), 0, 1), np.array([0])
    tables.start_games(slot, slot + 7, slot)
    (view,) = wire.decode(tables.views(slot, slot + 2, tables.legal(slot, slot + 2)))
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
    assert not read_moves(["", " ", "QS QS", "QS qs AH", "ZZ", "QS ZZ", "QS " * 99]).any()
