"""A game's story as text."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from tabulate import tabulate

from hearts_referee.outcome import name_moment
from hearts_referee.replay.story import HandStory, Move, Story
from hearts_sdk import Card, Direction, Suit
from hearts_sdk.rules import SEATS

_KEY = "> led the trick, * took it, ~ was played by the substitute"


def describe_game(
    story: Story, hand: int | None = None, trick: int | None = None, viewer: int | None = None
) -> str:
    """Every hand or one, to its end or to a trick's, with all cards or those that a seat saw."""
    parts = [f"Game {story.game}, board {story.board}. Rules: {story.rules}."]
    if not story.deals_checked:
        parts[0] += "\nThe deals were not checked: the record holds no secret."
    for number in [hand] if hand else range(1, len(story.hands) + 1):
        parts += _hand(story, number, trick, viewer)
    if not hand:
        parts.append(_scoresheet(story))
        for fault in story.faults:
            when = f", {name_moment(fault.hand, fault.trick)}" if fault.hand else ""
            what = fault.message if viewer in (None, fault.seat) else "was replaced"
            parts.append(f"Fault{when}: {_who(story, fault.seat)} {what}.")
    return "\n\n".join([*parts, _KEY if story.faults else _KEY.rpartition(",")[0]])


def by_suit(names: Collection[str]) -> str:
    """Cards as a player holds them: in suits, each from low to high."""
    cards = sorted(map(Card, names))
    suits = (" ".join(card for card in cards if card.suit is suit) for suit in Suit)
    return "   ".join(filter(None, suits))


def _who(story: Story, seat: int) -> str:
    return f"{story.seats[seat]} ({seat})"


def _hand(story: Story, number: int, last_trick: int | None, viewer: int | None) -> Iterator[str]:
    hand = story.hands[number - 1]
    passing = f"pass {hand.direction}" if hand.passes else "no pass"
    yield f"Hand {number} of {len(story.hands)}, {passing}"
    seats = range(SEATS) if viewer is None else [viewer]
    headers = ["", "dealt", *(["passed", "received"] if hand.passes else [])]
    rows = [
        [_who(story, seat), by_suit(hand.dealt[seat].split()), *_pass(hand, seat)] for seat in seats
    ]
    yield "\n".join([_table(headers, rows), *_remarks(story, hand.passes, viewer)])
    if last_trick != 0:
        yield _tricks(story, hand, last_trick, viewer)
    if last_trick is not None:
        gone = {move.cards for trick in hand.tricks[:last_trick] for move in trick.plays}
        rows = [[_who(story, seat), by_suit({*hand.held[seat].split()} - gone)] for seat in seats]
        yield _table(["", "holds"], rows)


def _pass(hand: HandStory, seat: int) -> list[str]:
    if not hand.passes:
        return []
    giver = (seat - Direction[hand.direction.upper()]) % SEATS
    return [hand.passes[seat].cards + "~" * hand.passes[seat].substitute, hand.passes[giver].cards]


def _tricks(story: Story, hand: HandStory, last: int | None, viewer: int | None) -> str:
    tricks, rows = hand.tricks[:last], []
    for number, trick in enumerate(tricks, 1):
        cells = {
            move.seat: (" " if index else ">")
            + move.cards
            + "*" * (move.seat == trick.taker)
            + "~" * move.substitute
            for index, move in enumerate(trick.plays)
        }
        rows.append([f"{number:>5}", *map(cells.get, range(SEATS)), f"{trick.points or '':>4}"])
    if last is None:
        moon = "" if hand.shooter is None else "moon"
        rows.append(["points", *(f"{points:>3}" for points in hand.points), moon])
        rows.append(["score", *(f"{score:>3}" for score in hand.scores), ""])
    headers = ["trick", *(_who(story, seat) for seat in range(SEATS)), "cost"]
    lines = _table(headers, rows).splitlines()
    # From the last up, so that adding lines does not move the rows still to come.
    for row, trick in reversed(list(enumerate(tricks, 3))):
        lines[row:row] = _remarks(story, trick.plays, viewer)
    return "\n".join(lines)


def _remarks(story: Story, moves: Sequence[Move], viewer: int | None) -> Iterator[str]:
    for move in moves:
        own = viewer in (None, move.seat)
        if move.note and own:
            yield f'{"":9}{_who(story, move.seat)}: "{move.note}"'
        if move.fault:
            yield f"{'':9}FAULT: {_who(story, move.seat)} {move.fault if own else 'was replaced'}."


def _scoresheet(story: Story) -> str:
    scores = story.hands[-1].scores
    rows = [
        [str(story.places[seat]), _who(story, seat), f"{scores[seat]:>5}"]
        for seat in sorted(range(SEATS), key=story.places.__getitem__)
    ]
    return _table(["place", "bot (seat)", "score"], rows)


def _table(headers: Sequence[str], rows: Sequence[Sequence[str | None]]) -> str:
    return tabulate(rows, headers, disable_numparse=True, preserve_whitespace=True)
