import pytest

from hearts_referee.ask import find_question
from hearts_referee.errors import InputError
from recorded_games import match_records, write_records


def found(path, name, game=None, hand=None, trick=None, seat=None):
    question = find_question(path, name, game, hand, trick, seat)
    return question.game, question.turn.hand, question.turn.trick, question.turn.seat


def test_the_name_or_a_fault_settles_the_seat(tmp_path):
    path, records = write_records(tmp_path), match_records()
    first, second = (records[index]["faults"][0]["trick"] for index in (2, 6))
    assert found(path, "a", 2, 1, 0) == (2, 1, 0, 1)
    assert found(path, "a", 2, 1, 13, 3) == (2, 1, 13, 3)
    assert found(path, "a") == (3, 3, first, 2)
    assert found(path, "a", 7) == (7, 3, second, 2)
    assert found(path, "localhost:50051", 7) == (7, 3, second, 2)
    assert found(path, "renamed", 3, 3, first) == (3, 3, first, 2)
    path = write_records(tmp_path, [records[2] | {"seats": ["a"] * 4}])
    assert found(path, "a", 1, 3, first) == (1, 3, first, 2)
    with pytest.raises(InputError, match=r"which --seat.*a \(seat 0\), a \(seat 1\)"):
        found(path, "a", 1, 1, 1)


def test_a_bot_is_found_under_the_name_that_compare_gave_it(tmp_path):
    path = write_records(tmp_path, [match_records()[0] | {"seats": ["b", "c", "a (old)", "d"]}])
    assert found(path, "a", 1, 1, 0) == (1, 1, 0, 2)


@pytest.mark.parametrize(
    ("position", "message"),
    [
        (("b",), "holds no fault by b"),
        (("b", 3), "Game 3 of .* holds no fault by b"),
        (("a", 1, 2), "both --hand and --trick"),
        (("a", 1, 5, 1), "no hand 5: its last is hand 4"),
        (("a", 1, 4, 0), "has no pass"),
        (("a", 9, 1, 1), "no game 9"),
    ],
)
def test_a_position_that_is_not_there_is_explained(tmp_path, position, message):
    with pytest.raises(InputError, match=message):
        found(write_records(tmp_path), *position)
