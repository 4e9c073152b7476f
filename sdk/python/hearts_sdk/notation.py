"""Views from text, and back again, for unit tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from hearts_sdk import rules as rulebook
from hearts_sdk.cards import Card, card_set, cards_in
from hearts_sdk.packed import pack
from hearts_sdk.protocol import messages
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS
from hearts_sdk.settings import PRESETS, Direction, Rules
from hearts_sdk.state import Cards, PossibleStates, read_cards
from hearts_sdk.view import View, best_in


def view_from_text(
    hand: Cards,
    plays: Cards,
    passed: Cards,
    received: Cards,
    seat: int,
    hand_number: int,
    scores: Sequence[int],
    rules: Rules | str,
    seed: int,
) -> View:
    """See `View.from_text`."""
    if isinstance(rules, str):
        rules = Rules.from_settings({"preset": rules})
    if seat not in range(SEATS) or hand_number < 1 or len(scores) != SEATS:
        raise ValueError("seat is 0 to 3, hand_number counts from 1, and scores holds four numbers")
    held, played, given, got = map(read_cards, (hand, plays, passed, received))
    _check_counts(held, played)
    played_by = _who_played(played, seat)
    direction = rulebook.pass_direction(rules, hand_number)
    # By seat, the cards that it is known to have held after the pass.
    known = [0] * SEATS
    known[seat] = card_set(held)
    for card, player in zip(played, played_by, strict=True):
        known[player] |= card.bit
    if given or got:
        _check_pass(rules, direction, given, got, seat, known)
        known[(seat + direction) % SEATS] |= card_set(given)
    passing = direction != Direction.NONE and not (played or given or got)
    if not passing:
        _check_plays(rules, played, played_by, seat, known)
    data = pack(
        phase=messages.PHASE_PASS if passing else messages.PHASE_PLAY,
        seat=seat,
        hand_number=hand_number,
        direction=direction,
        hand=card_set(held),
        plays=played,
        played_by=played_by,
        passed=card_set(given),
        received=card_set(got),
        scores=scores,
    )
    states = PossibleStates(View(data, rules))
    if not states:
        raise ValueError(
            "no deal allows these plays: the unseen cards do not fit the hands that may hold them"
        )
    return states[0].view(seed=seed)


def text_of(view: View) -> str:
    """See `View.as_text`."""
    cards = {"plays": view.plays, "passed": view.passed, "received": view.received}
    arguments = [f'"{" ".join(view.hand)}"']
    arguments += [f'{name}="{" ".join(some)}"' for name, some in cards.items() if some]
    arguments += [
        f"seat={view.seat}, hand_number={view.hand_number}, scores={view.scores}, seed={view.seed}"
    ]
    if changes := view.rules.changed_settings():
        presets = [f'"{name}"' for name, rules in PRESETS.items() if rules == view.rules]
        arguments += [f"rules={presets[0] if presets else f'Rules.from_settings({changes})'}"]
    return "View.from_text(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def _check_counts(hand: tuple[Card, ...], plays: tuple[Card, ...]) -> None:
    if twice := [card for card, count in Counter(hand + plays).items() if count > 1]:
        raise ValueError(f"{' '.join(twice)} is named twice in the hand and the plays")
    tricks = len(plays) // SEATS
    if not hand or len(hand) != HAND_SIZE - tricks:
        raise ValueError(
            f"the hand has {len(hand)} cards and the plays hold {tricks} finished tricks, which "
            "must add up to 13 with a card left to play. Give every card played so far."
        )


def _who_played(plays: tuple[Card, ...], seat: int) -> list[int]:
    """The seat behind each card, given whose turn it is now."""
    turns = [0]
    for count in range(1, len(plays) + 1):
        if count % SEATS:
            turns.append(turns[-1] + 1)
        else:
            turns.append(turns[count - SEATS] + best_in(plays[count - SEATS : count]))
    return [(turn - turns[-1] + seat) % SEATS for turn in turns[:-1]]


def _check_pass(
    rules: Rules,
    direction: Direction,
    passed: tuple[Card, ...],
    received: tuple[Card, ...],
    seat: int,
    known: list[int],
) -> None:
    if direction == Direction.NONE:
        raise ValueError("that hand_number has no pass, so no cards were passed or received")
    for name, cards in ("passed", passed), ("received", received):
        allowed = rulebook.passable_cards(rules, card_set(cards))
        if cards and not len(cards) == allowed.bit_count() == PASS_SIZE:
            raise ValueError(f"{name} must be three different cards that the rules let be passed")
    if strays := cards_in(card_set(received) & ~known[seat]):
        raise ValueError(f"seat {seat} received {strays[0]}, yet neither holds nor played it")
    receiver = (seat + direction) % SEATS
    for other in range(SEATS):
        if other != receiver and (strays := cards_in(card_set(passed) & known[other])):
            raise ValueError(f"{strays[0]} was passed to seat {receiver}, yet seat {other} had it")


def _check_plays(
    rules: Rules, plays: tuple[Card, ...], played_by: list[int], seat: int, known: list[int]
) -> None:
    """Refuse a play that the cards known to be beside it already make illegal."""
    opener = played_by[0] if plays else seat
    elsewhere = sum(known) - known[opener]
    if rulebook.OPENER & (~known[seat] if opener == seat else elsewhere):
        raise ValueError(f"seat {opener} leads the first trick, so it must have held 2C")
    known[opener] |= rulebook.OPENER
    played = 0
    for at, (card, player) in enumerate(zip(plays, played_by, strict=True)):
        trick = plays[at - at % SEATS : at]
        led = rulebook.suit_of(trick[0].bit) if trick else 0
        legal = rulebook.legal_cards(rules, known[player] & ~played, played, card_set(trick), led)
        if not legal & card.bit:
            raise ValueError(
                f"seat {player} cannot have played {card} to trick {at // SEATS + 1}: "
                f"it held {' '.join(cards_in(legal))}"
            )
        played |= card.bit
