"""Records for tests, from real play in process."""

import json
from copy import deepcopy
from functools import cache

from hearts_sdk import Rules
from in_process import Random, play_records

SHORT = Rules(max_hands=4)
HOSTILE = "<script>window.pwned=1</script><img src=x onerror=window.pwned=1><!--\x1b[2J"


class Talker(Random):
    """Notes every decision, and faults when it has a choice late in hand 3 from seat 2."""

    def pass_cards(self, view):
        view.note(HOSTILE)
        return super().pass_cards(view)

    def play(self, view):
        if (view.seat, view.hand_number) == (2, 3) and view.trick_number > 4:
            return view.plays[0]
        view.note(f"choosing among {len(view.legal)}")
        return super().play(view)


@cache
def _match():
    kinds = (Talker, Random, Random, Random)
    seatings = [play_records(kinds, 2, SHORT, seating=seating) for seating in range(4)]
    return [record for board in zip(*seatings, strict=True) for record in board]


def match_records():
    """Two boards in four seatings, as `hearts match` writes them. `a` faults in games 3 and 7."""
    return deepcopy(_match())


def bare(record):
    """Only the keys that every record must have."""
    kept = {key: value for key, value in record.items() if key not in ("secret", "seating")}
    hands = [{key: value for key, value in h.items() if key != "notes"} for h in record["hands"]]
    faults = [{key: fault[key] for key in ("seat", "cause")} for fault in record["faults"]]
    return kept | {"hands": hands, "faults": faults}


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def write_records(folder, records=None):
    path = folder / "games.jsonl"
    path.write_bytes(as_lines(match_records() if records is None else records))
    return path
