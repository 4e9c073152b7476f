"""A person at the table. They are sent the same views as a bot, so can be shown nothing hidden."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hearts_referee import wire
from hearts_referee.deal import Array
from hearts_referee.explain import why_not_legal
from hearts_referee.replay.terminal import by_suit
from hearts_referee.seating import Answers
from hearts_referee.text import one_line
from hearts_sdk import Card, Direction, MalformedCardError, Rules, View
from hearts_sdk import rules as rulebook
from hearts_sdk.cards import DECK, card_set
from hearts_sdk.rules import PASS_SIZE, SEATS

PLACES = ("you", "left", "across", "right")
"""By seat. The person sits in seat 0."""

_HELP = """\
Type a card as its rank and suit: QS, 10h, td. The rank alone will do if one legal card has it.
To pass, type three: QS AH KH. Also: score, tricks (those of this hand), help, quit."""
_TO_YOU = {"it does not hold": "you do not hold", "it holds": "you hold", "force it": "force you"}


class LeftTheTableError(Exception):
    """The person quit, or their input ended."""


class Person:
    """A `seating.Player` for one game. `prompt` gives a typed line, or None at their end."""

    wants_ended_hands = True
    seconds_per_decision = 0.0

    def __init__(
        self, rules: Rules, say: Callable[[str], object], prompt: Callable[[str], str | None]
    ) -> None:
        self._rules, self._say, self._prompt = rules, say, prompt
        self._hand = self._tricks_told = 0
        self._told_of_pass = False
        self._chosen: set[Card] = set()

    def decide(self, views: Array) -> Answers:
        view = self._catch_up(views)
        if view.is_passing:
            asking = f"Pass three cards {view.direction.name.lower()}"
        else:
            self._say(f"\nTrick {view.trick_number}: {self._so_far(view) or 'your lead'}")
            asking = "Play" if view.legal == view.hand else f"Play {by_suit(view.legal)}"
        self._say(f"  You hold  {by_suit(view.hand)}")
        while not (move := self._read(view, self._prompt(f"  {asking} > "))):
            pass
        self._chosen |= set() if view.is_passing else set(move)
        return Answers([" ".join(move)])

    def hands_ended(self, views: Array) -> None:
        view = self._catch_up(views)
        self._say("")
        for seat in range(SEATS):
            taken = card_set(card for t in view.tricks if t.taker == seat for card in t.cards)
            if rulebook.shot_the_moon(self._rules, taken):
                self._say(f"{PLACES[seat].capitalize()} shot the moon!")
        self._tell_scores(view)

    def games_ended(self, keys: list[int]) -> None:
        pass

    def last_output(self) -> str:
        return ""

    def _catch_up(self, views: Array) -> View:
        """Tell of all that has happened since the last view, forced cards included."""
        view = wire.read(views, self._rules)[0]
        if view.hand_number != self._hand:
            self._hand, self._tricks_told, self._told_of_pass = view.hand_number, 0, False
            self._chosen.clear()
            self._say(
                f"\n=== Hand {self._hand}{', no pass' * (view.direction == Direction.NONE)} ==="
            )
        if view.received and not self._told_of_pass:
            self._told_of_pass = True
            self._say(f"  You passed {' '.join(view.passed)}, and got {' '.join(view.received)}.")
        self._tell_tricks(view, self._tricks_told)
        self._tricks_told = len(view.tricks)
        return view

    def _tell_tricks(self, view: View, told: int) -> None:
        for number, trick in enumerate(view.tricks[told:], told + 1):
            seats = [(trick.leader + turn) % SEATS for turn in range(SEATS)]
            taker = "You take" if trick.taker == 0 else f"{PLACES[trick.taker].capitalize()} takes"
            cost = f"{trick.points} point{'s' * (trick.points > 1)}" if trick.points else "it"
            self._say(f"Trick {number}: {self._plays(seats, trick.cards)}. {taker} {cost}.")

    def _so_far(self, view: View) -> str:
        return self._plays(view.played_by[len(view.tricks) * SEATS :], view.trick)

    def _plays(self, seats: Sequence[int], cards: Sequence[Card]) -> str:
        return ", ".join(
            f"{PLACES[seat]} {card}{' (forced)' * (seat == 0 and card not in self._chosen)}"
            for seat, card in zip(seats, cards, strict=True)
        )

    def _tell_scores(self, view: View) -> None:
        self._say(f"  {'':9}" + "".join(f"{place:>8}" for place in PLACES))
        for label, row in ("this hand", view.points), ("score", view.scores):
            self._say(f"  {label:9}" + "".join(f"{number:8}" for number in row))

    def _read(self, view: View, line: str | None) -> tuple[Card, ...]:
        """The legal move in a line. For anything else, says what is needed and returns none."""
        words = "quit" if line is None else line.strip().lower()
        if words in ("quit", "exit"):
            raise LeftTheTableError
        if words in ("score", "scores"):
            self._tell_scores(view)
        elif words == "tricks":
            self._tell_tricks(view, 0)
        elif words in ("", "help", "?"):
            self._say(_HELP)
        else:
            try:
                return _legal_move(view, words)
            except ValueError as mistake:
                self._say(f"  {mistake}.")
        return ()


def _legal_move(view: View, words: str) -> tuple[Card, ...]:
    cards = tuple(_card(view, word) for word in words.replace(",", " ").split())
    if len(set(cards)) != len(cards) or len(cards) != (PASS_SIZE if view.is_passing else 1):
        raise ValueError("Type three different cards" if view.is_passing else "Type one card")
    if wrong := [card for card in cards if card not in view.legal]:
        reason = why_not_legal(view, " ".join(cards)).rpartition(": ")[2]
        for of_a_bot, of_you in _TO_YOU.items():
            reason = reason.replace(of_a_bot, of_you)
        raise ValueError(f"Not {wrong[0]}: {reason}")
    return cards


def _card(view: View, word: str) -> Card:
    rank = word.upper().replace("10", "T")
    of_rank = [card for card in view.legal if card[0] == rank]
    if not of_rank and any(card[0] == rank for card in DECK):
        raise ValueError(f"No legal card has the rank {rank}")
    if len(of_rank) > 1:
        raise ValueError(f"That could be {' or '.join(of_rank)}")
    try:
        return of_rank[0] if of_rank else Card(word)
    except MalformedCardError:
        raise ValueError(
            f'"{one_line(word, 20)}" is not a card. Type one such as {view.legal[0]}, help or quit'
        ) from None
