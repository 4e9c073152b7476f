import codecs
import gzip
import json
import tracemalloc

import pytest

from hearts_referee import record_file
from hearts_referee.errors import InputError
from hearts_referee.record import RecordError, parse_record
from hearts_referee.record_file import read_board, read_game
from recorded_games import as_lines, bare, match_records, write_records


def test_unknown_keys_are_passed_over():
    record = match_records()[0]
    assert parse_record(json.dumps(record | {"match": 7})) == parse_record(json.dumps(record))


def test_whole_numbers_may_have_a_point():
    line = json.dumps(match_records()[0])
    assert parse_record(json.dumps(json.loads(line) | {"board": 0.0})) == parse_record(line)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "version 2.*Upgrade"),
        ({"version": 2, "hands": "a new shape"}, "version 2.*Upgrade"),
        ({"seats": ["a", "b", "c"]}, "length 4.*seats"),
        ({"scores": [1, 2, 3, 10**30]}, r"scores\[3\]"),
        ({"hands": []}, "hands"),
        ({"secret": "abc"}, "secret"),
        ({"seating": 4}, "seating"),
        ({"rules": {"moon": "twice"}}, "in its rules, moon cannot be 'twice'"),
        ({"faults": [{"seat": 0, "cause": "sloth"}]}, "sloth"),
    ],
)
def test_a_wrong_shape_is_named(changes, cause):
    with pytest.raises(RecordError, match=cause):
        parse_record(json.dumps(match_records()[0] | changes))


@pytest.mark.parametrize(
    "line", [b"[]", b"{}", b"hello", b'{"a": ' + b"[" * 100_000, b"\xff\xfe{\0", b'"\\ud800"']
)
def test_other_text_is_refused(line):
    with pytest.raises(RecordError):
        parse_record(line)


def test_a_line_cut_anywhere_says_so():
    line = as_lines(match_records()[:1]).rstrip()
    for end in [*range(1, 700), *range(len(line) - 90, len(line))]:
        for ending in b"", b"\r\n":
            with pytest.raises(RecordError, match="cut short"):
                parse_record(line[:end] + ending)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = write_records(tmp_path)
    clean = read_board(path, 1, pytest.fail)
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert read_board(path, 1, pytest.fail) == clean


def test_a_game_is_its_line(tmp_path):
    path = tmp_path / "games.jsonl"
    path.write_bytes(b"\n" + as_lines(match_records()))
    assert read_game(path, None)[0] == 2
    assert read_game(path, 7)[1].seating == 1
    with pytest.raises(InputError, match="line 1: it is blank"):
        read_game(path, 1)
    with pytest.raises(InputError, match="no game 10: its last is game 9"):
        read_game(path, 10)


def test_a_board_is_one_secret_and_number(tmp_path):
    first = match_records()[:4]
    path = write_records(tmp_path, first + [record | {"secret": "ff"} for record in first])
    assert list(read_board(path, 4, pytest.fail)[1]) == [1, 2, 3, 4]
    assert list(read_board(path, 5, pytest.fail)[1]) == [5, 6, 7, 8]
    # Without secrets, boards of one number are told apart by their deals.
    path = write_records(tmp_path, [bare(record) | {"board": 0} for record in match_records()])
    assert list(read_board(path, 6, pytest.fail)[1]) == [5, 6, 7, 8]


@pytest.mark.parametrize(("name", "pack"), [("g.jsonl", bytes), ("g.jsonl.gz", gzip.compress)])
def test_games_before_a_cut_still_open(tmp_path, name, pack):
    path, warnings = tmp_path / name, []
    path.write_bytes(pack(as_lines(match_records()))[:-150])
    assert list(read_board(path, 5, warnings.append)[1]) == [5, 6, 7]
    (warning,) = warnings
    assert "line 8" in warning
    with pytest.raises(InputError, match=r"line 8: .*cut short"):
        read_game(path, 8)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("g.jsonl", b"\n \n", "holds no games"),
        ("g.jsonl", gzip.compress(b"{}"), "name it .gz"),
        ("g.jsonl", "{}".encode("utf-16"), "as UTF-8"),
        ("g.jsonl.gz", b"{}", "cannot be read as gzip"),
        ("g.jsonl", b"x" * 2000, "MiB long"),
    ],
)
def test_other_files_are_refused(tmp_path, monkeypatch, name, data, cause):
    monkeypatch.setattr(record_file, "MOST_LINE_BYTES", 1000)
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_game(tmp_path / name, 1)


def test_a_hundred_thousand_games_are_not_loaded_whole(tmp_path):
    path = tmp_path / "games.jsonl.gz"
    records = [bare(record) | {"hands": bare(record)["hands"][:1]} for record in match_records()]
    path.write_bytes(gzip.compress(as_lines(records) * 100) * 125)  # 60 MB of text
    tracemalloc.start()
    try:
        game, board = read_board(path, 99_998, pytest.fail)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (board[game].board, board[game].scores) == (1, tuple(records[5]["scores"]))
    assert list(board)[-4:] == [99_997, 99_998, 99_999, 100_000]
    assert peak < 2 << 20
