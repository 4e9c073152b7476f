"""One hand with all its cards showing, to copy and play forward."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from hearts_sdk import rules as rulebook
from hearts_sdk import sampling
from hearts_sdk.cards import ALL_CARDS, DECK, Card, card_set, cards_in, parse_cards
from hearts_sdk.packed import pack
from hearts_sdk.protocol import messages
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS
from hearts_sdk.settings import STANDARD, Direction, Rules
from hearts_sdk.view import View

Cards = str | Iterable[str]
"""Text such as `"2C QS"`, or the cards one by one."""


class IllegalMoveError(ValueError):
    """The rules do not allow that pass or play."""


class State:
    """A hand from the deal to the last trick. Moves change it, so `copy` it to try one out."""

    rules: Rules
    hand_number: int
    turn: int
    """The seat to pass or play next; at the end, the taker of the last trick."""
    is_passing: bool
    plays: tuple[Card, ...]
    """Every card played, in order."""
    played_by: tuple[int, ...]

    def __init__(
        self,
        hands: Sequence[Cards],
        rules: Rules = STANDARD,
        hand_number: int = 1,
        scores: Sequence[int] = (0,) * SEATS,
    ) -> None:
        """The four hands as dealt. `scores` are the game's before this hand."""
        dealt = [read_cards(hand) for hand in hands]
        if list(map(len, dealt)) != [HAND_SIZE] * SEATS:
            raise ValueError(f"a deal is four hands of 13 cards, not {list(map(len, dealt))}")
        if missing := cards_in(ALL_CARDS & ~card_set(card for hand in dealt for card in hand)):
            raise ValueError(f"a card is dealt twice, and nobody holds {' '.join(missing)}")
        self._start(list(map(card_set, dealt)), rules, hand_number, scores)

    def _start(self, hands: list[int], rules: Rules, number: int, scores: Sequence[int]) -> None:
        self.rules, self.hand_number, self._earlier_scores = rules, number, tuple(scores)
        self._hands, self._taken, self._passed = hands, [0] * SEATS, [0] * SEATS
        self.plays = self.played_by = ()
        self._played = self._trick = self._led = self._taker = self.turn = 0
        self.is_passing = self.direction != Direction.NONE
        self._begin_turn()

    @classmethod
    def deal(cls, rng: Random, rules: Rules = STANDARD, hand_number: int = 1) -> State:
        """A fresh deal, shuffled by `rng`."""
        deck = rng.sample(DECK, len(DECK))
        return cls([deck[seat::SEATS] for seat in range(SEATS)], rules, hand_number)

    def copy(self) -> State:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._hands, twin._taken, twin._passed = self._hands[:], self._taken[:], self._passed[:]
        return twin

    __copy__ = copy

    @property
    def direction(self) -> Direction:
        return rulebook.pass_direction(self.rules, self.hand_number)

    @property
    def hands(self) -> tuple[tuple[Card, ...], ...]:
        """By seat, the cards held, sorted."""
        return tuple(map(cards_in, self._hands))

    @property
    def legal(self) -> tuple[Card, ...]:
        """The cards that the seat whose turn it is may play or, when passing, may pass."""
        return cards_in(self._legal)

    @property
    def trick(self) -> tuple[Card, ...]:
        """The cards of the current trick, in order."""
        return self.plays[len(self.plays) // SEATS * SEATS :]

    @property
    def is_over(self) -> bool:
        return self._played == ALL_CARDS

    @property
    def points(self) -> tuple[int, ...]:
        """By seat, the points taken so far; once the hand is over, what it scored."""
        if not self.is_over:
            return tuple(map(rulebook.penalty_points, self._taken))
        moon = any(rulebook.shot_the_moon(self.rules, taken) for taken in self._taken)
        return tuple(rulebook.hand_points(self.rules, taken, moon) for taken in self._taken)

    @property
    def scores(self) -> tuple[int, ...]:
        """By seat, the total of the game's ended hands, this one too once it is over."""
        if not self.is_over:
            return self._earlier_scores
        return tuple(map(sum, zip(self._earlier_scores, self.points, strict=True)))

    def pass_cards(self, cards: Cards) -> None:
        """Choose the pass of the seat whose turn it is. Cards change hands after the fourth."""
        named = read_cards(cards)
        chosen = card_set(named)
        three = len(named) == chosen.bit_count() == PASS_SIZE
        if not self.is_passing or not three or chosen & ~self._legal:
            raise self._refusal(f"pass {' '.join(named) or 'nothing'}")
        passed = self._passed
        passed[self.turn] = chosen
        self.turn = (self.turn + 1) % SEATS
        if all(passed):
            for seat in range(SEATS):
                self._hands[seat] ^= passed[seat] | passed[(seat - self.direction) % SEATS]
            self.is_passing = False
        self._begin_turn()

    def play(self, card: str) -> None:
        """Play a card for the seat whose turn it is."""
        card = card if type(card) is Card else Card(card)
        if self.is_passing or not card.bit & self._legal:
            raise self._refusal(f"play {card}")
        self._put_down(card)
        self._begin_turn()

    def _put_down(self, card: Card) -> None:
        bit, seat = card.bit, self.turn
        self._hands[seat] &= ~bit
        self.plays += (card,)
        self.played_by += (seat,)
        self._led = self._led or rulebook.suit_of(bit)
        if rulebook.takes_lead(bit, self._trick, self._led):
            self._taker = seat
        self._played |= bit
        self._trick |= bit
        if len(self.plays) % SEATS:
            self.turn = (seat + 1) % SEATS
        else:
            self._taken[self._taker] |= self._trick
            self.turn, self._trick, self._led = self._taker, 0, 0

    def _begin_turn(self) -> None:
        if self.is_passing:
            self._legal: int = rulebook.passable_cards(self.rules, self._hands[self.turn])
            return
        if not self._played:
            self.turn = [hand & rulebook.OPENER for hand in self._hands].index(rulebook.OPENER)
        self._legal = rulebook.legal_cards(
            self.rules, self._hands[self.turn], self._played, self._trick, self._led
        )

    def _refusal(self, move: str) -> IllegalMoveError:
        choice = f"{'pass three' if self.is_passing else 'play one'} of {' '.join(self.legal)}"
        reason = "the hand is over" if self.is_over else f"it must {choice}"
        return IllegalMoveError(f"seat {self.turn} cannot {move}: {reason}")

    def view(self, seat: int | None = None, seed: int = 0) -> View:
        """What a seat knows, by default the one whose turn it is: so a bot can play this state."""
        seat = self.turn if seat is None else seat
        passed, phase = self._passed, messages.PHASE_ENDED if self.is_over else messages.PHASE_PLAY
        if self.is_passing:
            passed, phase = [0] * SEATS, messages.PHASE_PASS
        data = pack(
            seed=seed,
            phase=phase,
            seat=seat,
            hand_number=self.hand_number,
            direction=self.direction,
            hand=self._hands[seat],
            legal=self._legal if seat == self.turn else 0,
            plays=self.plays,
            played_by=self.played_by,
            passed=passed[seat],
            received=passed[(seat - self.direction) % SEATS],
            points=self.points,
            scores=self.scores,
        )
        return View(data, self.rules)

    def __repr__(self) -> str:
        hands = " / ".join(" ".join(hand) for hand in self.hands)
        moment = f"seat {self.turn} to {'pass' if self.is_passing else 'play'}"
        return f"<State, {'over' if self.is_over else moment}: [{' '.join(self.trick)}] {hands}>"


class PossibleStates:
    """Every state that a view allows, one for each layout of the hidden cards.

    In each, all the plays so far were legal and the cards passed are where they went. They are
    made on demand: `len` counts them, an index or a loop gives them, and `sample` draws one.
    """

    hidden: sampling.Hidden
    """The same facts as numbers, for `sampling.layout` in compiled code."""

    def __init__(self, view: View) -> None:
        self._view = view
        seat, passed = view.seat, card_set(view.passed)
        plays, played_by = view.plays, view.played_by
        hand, bits = card_set(view.hand), [card.bit for card in plays]
        self.hidden = sampling.deduce(
            view.rules, seat, hand, passed, view.direction, bits, played_by
        )
        scored = view.points if not hand else (0,) * SEATS
        scores = [score - points for score, points in zip(view.scores, scored, strict=True)]
        # All that the states share is worked out once. Each is then given its own hands.
        self._public = public = object.__new__(State)
        public._start([rulebook.OPENER] * SEATS, view.rules, view.hand_number, scores)
        public.is_passing, public.turn = view.is_passing, played_by[0] if plays else seat
        public._passed[seat] = passed
        public._passed[(seat - view.direction) % SEATS] = card_set(view.received)
        for card in plays:
            public._put_down(card)

    def __len__(self) -> int:
        return self.hidden.layouts

    def __getitem__(self, number: int) -> State:
        state = self._public.copy()
        number = int(number + len(self) * (number < 0))
        state._hands = list(sampling.layout(self.hidden, number))
        state._begin_turn()
        return state

    def sample(self, rng: Random | None = None) -> State:
        """One of the states, all being equally likely. `rng` is by default the view's."""
        return self[(rng or self._view.rng).randrange(len(self))]


def read_cards(cards: Cards) -> tuple[Card, ...]:
    return parse_cards(cards) if isinstance(cards, str) else tuple(map(Card, cards))
