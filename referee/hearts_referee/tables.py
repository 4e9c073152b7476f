"""The state of many games at once: one row, or *slot*, of each array for each game in play.

Every step is the SDK's rule functions applied to whole arrays, so a move costs the referee a
fraction of what one Python call would.
"""

from __future__ import annotations

import numpy as np

from hearts_referee import wire
from hearts_referee.boards import order_at
from hearts_referee.deal import CARDS, Array, Dealer
from hearts_sdk import rules as rulebook
from hearts_sdk.packed import SEAT_STEP
from hearts_sdk.protocol import messages
from hearts_sdk.rules import SEATS
from hearts_sdk.settings import Direction, Rules


class Tables:
    """The games of one seating. A *bot* is an index, 0 to 3, whose seat differs by board."""

    def __init__(self, rules: Rules, dealer: Dealer, seating: int, slots: int) -> None:
        self.rules, self._dealer, self.seating = rules, dealer, seating
        self._directions = np.array(
            [rulebook.pass_direction(rules, number) for number in range(rules.max_hands + 1)]
        )

        def numbers(*shape: int) -> Array:
            return np.zeros((slots, *shape), np.int64)

        self.waiting = np.zeros((SEATS, slots), bool)  # by bot: whether the game waits for it
        self.seat_of = np.zeros((SEATS, slots), np.int64)  # by bot
        self.bot_at = numbers(SEATS)
        # What the whole table knows is kept as a view, which lacks only a seat's own cards.
        self._public = public = np.zeros(slots, wire.ROW)
        # The game.
        self.key, self.hand_number = public["game"], public["hand_number"]
        self.board, self.peak = numbers(), numbers()
        self.scores, self.moons = public["scores"], numbers(SEATS)
        # The hand.
        self.passing = np.zeros(slots, bool)
        self.dealt, self.hands, self.taken = (numbers(SEATS) for _ in range(3))
        self._chosen = numbers(SEATS)  # passes, kept from view until all four are in
        self.passed, self._received = numbers(SEATS), numbers(SEATS)
        self.plays, self.count, self.points = public["plays"], public["count"], public["points"]
        self._played = numbers()
        self._seeds = np.zeros((slots, CARDS + SEATS), np.uint32)
        # The trick.
        self._trick, self._led, self._taker = (numbers() for _ in range(3))

    def start_games(self, slots: Array, keys: Array, boards: Array) -> None:
        self.key[slots], self.board[slots] = keys, boards
        self.bot_at[slots] = [order_at(board, self.seating) for board in boards.tolist()]
        self.seat_of[:, slots] = self.bot_at[slots].argsort(axis=1).T
        for total in self.hand_number, self.peak, self.scores, self.moons:
            total[slots] = 0
        self.start_hands(slots)

    def start_hands(self, slots: Array) -> None:
        self.hand_number[slots] += 1
        boards, numbers = self.board[slots], self.hand_number[slots]
        self.dealt[slots] = self.hands[slots] = self._dealer.deal(boards, numbers)
        self._seeds[slots] = self._dealer.seeds(boards, numbers, self.seating)
        passes = self._chosen, self.passed, self._received
        for state in *passes, self.plays, self._played, self.count, self.taken, self.points:
            state[slots] = 0
        self._public["direction"][slots] = directions = self._directions[numbers]
        self._public["phase"][slots] = messages.PHASE_PASS
        self.passing[slots] = passing = directions != Direction.NONE.value
        self.waiting[:, slots[passing]] = True
        self._wait_for_opener(slots[~passing])

    def legal(self, slots: Array, seats: Array) -> Array:
        """The cards that each of these seats, whose turn it is, may choose from."""
        hands = self.hands[slots, seats]
        passes: Array = rulebook.passable_cards(self.rules, hands)
        plays: Array = rulebook.legal_cards(
            self.rules, hands, self._played[slots], self._trick[slots], self._led[slots]
        )
        return np.where(self.passing[slots], passes, plays)

    def views(self, slots: Array, seats: Array, legal: Array) -> Array:
        """Wire rows that ask these seats to decide."""
        moment = np.where(self.passing[slots], CARDS + seats, self.count[slots])
        rows = self._rows(slots, seats, self._seeds[slots, moment])
        rows["legal"] = legal
        return rows

    def last_views(self, slots: Array, seats: Array) -> Array:
        """Wire rows that tell these seats how a scored hand ended."""
        rows = self._rows(slots, seats, ~self._seeds[slots, CARDS + seats])
        rows["phase"] = messages.PHASE_ENDED
        return rows

    def _rows(self, slots: Array, seats: Array, seeds: Array) -> Array:
        # All that any bot ever learns leaves through here.
        rows, own = self._public.take(slots), slots * SEATS + seats
        rows["seat"], rows["seed"], rows["hand"] = seats, seeds, self.hands.take(own)
        rows["passed"], rows["received"] = self.passed.take(own), self._received.take(own)
        return rows

    def move(self, bot: int | Array, slots: Array, seats: Array, moves: Array) -> Array:
        """Make a bot's legal moves. Returns the slots whose hand is now played out."""
        self.waiting[bot, slots] = False
        passing = self.passing[slots]
        if np.count_nonzero(passing):
            self._pass(slots[passing], seats[passing], moves[passing])
            playing = ~passing
            slots, seats, moves = slots[playing], seats[playing], moves[playing]
        return self._play(slots, seats, moves)

    def _pass(self, slots: Array, seats: Array, cards: Array) -> None:
        self._chosen[slots, seats] = cards
        slots = slots[self._chosen[slots].all(axis=1)]
        if not len(slots):
            return
        directions = self._directions[self.hand_number[slots], np.newaxis]
        givers = slots[:, np.newaxis], (np.arange(SEATS) - directions) % SEATS
        self.passed[slots] = passed = self._chosen[slots]
        self._received[slots] = received = self._chosen[givers]
        self.hands[slots] ^= passed | received
        self.passing[slots] = False
        self._wait_for_opener(slots)

    def _wait_for_opener(self, slots: Array) -> None:
        self._public["phase"][slots] = messages.PHASE_PLAY
        seats = (self.hands[slots] & rulebook.OPENER).argmax(axis=1)
        self.waiting[self.bot_at[slots, seats], slots] = True

    def _play(self, slots: Array, seats: Array, cards: Array) -> Array:
        count, trick = self.count[slots], self._trick[slots]
        led = np.where(trick, self._led[slots], rulebook.suit_of(cards))
        taker = np.where(rulebook.takes_lead(cards, trick, led), seats, self._taker[slots])
        self.hands[slots, seats] ^= cards
        self._played[slots] |= cards
        self.plays[slots, count] = np.bitwise_count(cards - 1) + seats * SEAT_STEP
        count += 1
        trick |= cards
        full = count % SEATS == 0
        won = trick * full
        self.taken[slots, taker] |= won
        self.points[slots, taker] += rulebook.penalty_points(won)
        self.count[slots], self._taker[slots] = count, taker
        self._trick[slots], self._led[slots] = trick - won, np.where(full, 0, led)
        ended = count == CARDS
        following = np.where(full, taker, (seats + 1) % SEATS)
        self.waiting[self.bot_at[slots, following], slots] = ~ended
        played_out: Array = slots[ended]
        return played_out

    def score_hands(self, slots: Array) -> Array:
        """Score hands that are played out. Returns, for each, whether its game is over."""
        taken = self.taken[slots]
        shooters = rulebook.shot_the_moon(self.rules, taken)
        points = rulebook.hand_points(self.rules, taken, shooters.any(axis=1, keepdims=True))
        self.moons[slots] += shooters
        self.points[slots] = points
        self.scores[slots] = scores = self.scores[slots] + points
        self.peak[slots] = peak = np.maximum(self.peak[slots], scores.max(axis=1))
        leaders = (scores == scores.min(axis=1, keepdims=True)).sum(axis=1)
        over: Array = rulebook.game_is_over(self.rules, self.hand_number[slots], peak, leaders)
        return over

    def progress(self, slots: Array) -> float:
        """Roughly how many games' worth of these unfinished games has been played."""
        hand = self.count[slots] / CARDS
        by_score = (self.peak[slots] + 9 * hand) / self.rules.end_score  # 9: a leader's usual gain
        by_hands = (self.hand_number[slots] - 1 + hand) / self.rules.max_hands
        return float(np.maximum(by_score, by_hands).clip(0, 0.99).sum())
