"""A sound club player: makes voids, counts cards, flushes spades and stops a moon.

Each choice gives every legal card a cost, in rough penalty points, and takes the cheapest.
"""

from bisect import bisect

from hearts_sdk import ACE, HEARTS, QUEEN, QUEEN_OF_SPADES, SPADES, Bot, Card, Suit, View, serve

SUITS = tuple(Suit)
QUEEN_GUARDS = 5  # low spades that make the queen as safe to keep as to pass
MOON_ALARM = 5  # hearts, with no points elsewhere, at which an opponent is taken to be shooting


def ranks_by_suit(cards: tuple[Card, ...]) -> dict[Suit, list[int]]:
    ranks: dict[Suit, list[int]] = {suit: [] for suit in SUITS}
    for card in cards:
        ranks[card.suit].append(card.rank)
    return ranks


def trouble(suit: Suit, ranks: list[int]) -> float:
    """The points that being dealt these ranks of a suit, low to high, is likely to cost."""
    if suit == SPADES:
        guards = min(bisect(ranks, QUEEN - 1), QUEEN_GUARDS)
        high = sum(12 if rank == QUEEN else 6 for rank in ranks if rank >= QUEEN)
        return high * (1 - guards / QUEEN_GUARDS) - 0.8 * guards
    # The lowest card goes on the suit's first round, the next on its second, and so on. Each is
    # safe if it is low for its round. Shortness is worth having too: a void throws out trouble.
    risk = sum(max(0, rank - 4 - 2 * turn) for turn, rank in enumerate(ranks))
    return risk * 0.3 + 0.5 * min(len(ranks), 3) * (suit != HEARTS)


class Heuristic(Bot):
    def pass_cards(self, view: View) -> list[Card]:
        held, passed = ranks_by_suit(view.hand), list[Card]()

        def gain(card: Card) -> float:
            ranks = held[card.suit]
            kept = [rank for rank in ranks if rank != card.rank]
            return trouble(card.suit, ranks) - trouble(card.suit, kept) + card.rank / 10

        for _ in range(3):
            passed.append(max((card for card in view.legal if card not in passed), key=gain))
            held[passed[-1].suit].remove(passed[-1].rank)
        return passed

    def play(self, view: View) -> Card:
        table, legal = Table(view), view.legal
        if not table.trick:
            return min(legal, key=table.cost_of_leading)
        if legal[0].suit == table.trick[0].suit:
            return min(legal, key=table.cost_of_following)
        return min(legal, key=table.cost_of_discarding)


class Table:
    """What can be counted from one view."""

    def __init__(self, view: View) -> None:
        self.view, self.seat = view, view.seat
        self.trick, self.winning = view.trick, view.winning_card
        self.held, self.out = ranks_by_suit(view.hand), ranks_by_suit(view.unseen)
        self.queen_is_out = QUEEN in self.out[SPADES]
        self.to_play = [(self.seat + step) % 4 for step in range(1, 4 - len(self.trick))]
        self.shooter = self.find_shooter()
        self.stakes: dict[Suit, tuple[float, float]] = {}

    def find_shooter(self) -> int | None:
        points = self.view.points
        most = max(points)
        hearts = most - 13 * (most >= 13 and not self.queen_is_out)
        if most == sum(points) and hearts >= MOON_ALARM and points[self.seat] != most:
            return points.index(most)
        return None

    def weigh(self, suit: Suit) -> tuple[float, float]:
        """For a trick in this suit: how many are still likely to follow, and its likely points."""
        points = float(sum(card.points for card in self.trick))
        if not self.to_play:
            return 0, points
        voids = self.view.voids
        holders = [seat for seat in range(4) if seat != self.seat and suit not in voids[seat]]
        has_some = 1 - (1 - 1 / (len(holders) or 1)) ** len(self.out[suit])
        followers = has_some * sum(seat in holders for seat in self.to_play)
        if self.view.trick_number > 1 or self.view.rules.points_on_first_trick:
            discard = bool(self.out[HEARTS]) + 13 / 2.5 * self.queen_is_out
            points += (len(self.to_play) - followers) * discard + followers * (suit == HEARTS)
        return followers, points

    def risk(self, card: Card) -> tuple[float, float]:
        """The chance that this card takes the trick, and the points that it would take."""
        if card.suit not in self.stakes:
            self.stakes[card.suit] = self.weigh(card.suit)
        followers, points = self.stakes[card.suit]
        if self.winning and card.rank < self.winning.rank:
            return 0, points
        if card.suit == SPADES and card.rank > QUEEN and self.queen_is_out:
            points += 13 * len(self.to_play) / 3
        out = self.out[card.suit]
        lower = bisect(out, card.rank)
        if out and not lower and not self.trick:
            return 0, points
        # An opponent goes above it only with a higher card and no lower one.
        forced = (2 / 3) ** lower * (1 - (2 / 3) ** (len(out) - lower))
        return (1 - forced) ** followers, points + card.points

    def relief(self, card: Card) -> float:
        """The trouble that being rid of this card saves later."""
        held, out = self.held[card.suit], self.out[card.suit]
        if card == QUEEN_OF_SPADES:
            return 8
        if card.suit == SPADES and card.rank > QUEEN and self.queen_is_out:
            return 3.5
        if not out:
            return 0
        height = bisect(out, card.rank) / len(out) + card.rank / 100
        if card.suit == SPADES and (self.queen_is_out or QUEEN in held):
            # Low spades cannot take the queen, and they guard her or whatever is above her.
            return 0.3 * height - (held[-1] >= QUEEN)
        # With the queen in hand, a void is where she will go.
        towards_void = (1.5 if QUEEN in self.held[SPADES] else 0.5) / len(held)
        return 1.5 * height + towards_void

    def cost_of_leading(self, card: Card) -> float:
        # Flush the queen: every round of spades brings her holder closer to taking her.
        flush = card.suit == SPADES and self.queen_is_out and self.held[SPADES][-1] < QUEEN
        return self.cost_of_following(card) - 1.2 * flush

    def cost_of_following(self, card: Card) -> float:
        taking, points = self.risk(card)
        if self.shooter is None:
            return taking * (points + 0.3) - self.relief(card)
        # Any point stops a moon, so take a cheap one, and until then keep the high cards.
        return (-10 * taking if 0.5 < points < 10 else taking * points) + card.rank / ACE

    def cost_of_discarding(self, card: Card) -> float:
        if self.shooter is None or self.winning is None:
            return -self.relief(card) - 0.2 * card.points
        taker = self.view.played_by[self.trick.index(self.winning) - len(self.trick)]
        if taker != self.shooter and self.shooter not in self.to_play:
            return -10 * card.points - card.rank / ACE
        return card.rank / ACE + (card.suit == HEARTS) - 2 * (card == QUEEN_OF_SPADES)


if __name__ == "__main__":
    serve(Heuristic)
