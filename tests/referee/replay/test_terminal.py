import re

import pytest

from hearts_referee.errors import InputError
from hearts_referee.replay.story import read_stories
from hearts_referee.replay.terminal import describe_game
from recorded_games import bare, match_records, write_records

CARD = re.compile(r"\b[2-9TJQKA][CDHS]\b")


def described(tmp_path, record, **position):
    _, stories = read_stories(write_records(tmp_path, [record]), 1, None, False, pytest.fail)
    return describe_game(stories[1], **position)


def test_a_game_shows_its_tricks_notes_and_fault(tmp_path):
    record = match_records()[2]
    text = described(tmp_path, record)
    rows = re.findall(r"^ +\d+ +[> ]\w\w.*", text, re.MULTILINE)
    plays = [card for hand in record["hands"] for card in hand["plays"].split()]
    assert len(rows) == len(plays) // 4
    for index, row in enumerate(rows):
        trick, by_seat = plays[index * 4 :][:4], CARD.findall(row)
        leader = by_seat.index(trick[0])
        assert by_seat[leader:] + by_seat[:leader] == trick
        assert f">{trick[0]}" in row
        following = [card for card in trick if card[1] == trick[0][1]]
        assert max(following, key=lambda card: "23456789TJQKA".index(card[0])) + "*" in row
    assert 'a (2): "choosing among' in text
    assert f"FAULT: a (2) {record['faults'][0]['message']}." in text
    assert "\x1b" not in text
    assert "not checked" not in text


def test_a_seat_sees_only_its_own_cards_and_notes(tmp_path):
    record = match_records()[0]
    hand = record["hands"][0]
    text = described(tmp_path, record, hand=1, trick=2, viewer=2)
    known = f"{hand['dealt'][2]} {hand['passed'][1]}".split() + hand["plays"].split()[:8]
    assert set(CARD.findall(text)) == set(known)
    assert "choosing" not in text


def test_a_bare_record_says_that_its_deals_were_not_checked(tmp_path):
    text = described(tmp_path, bare(match_records()[2]))
    assert "deals were not checked" in text
    assert "Fault: a (2) faulted (illegal)." in text


def test_an_edited_game_is_refused_and_its_neighbours_open(tmp_path):
    records, warnings = match_records(), []
    records[1]["scores"][0] += 1
    path = write_records(tmp_path, records)
    with pytest.raises(InputError, match="line 2: the scores"):
        read_stories(path, 2, None, True, pytest.fail)
    assert list(read_stories(path, 1, None, True, warnings.append)[1]) == [1, 3, 4]
    assert "line 2: the scores" in warnings[0]
