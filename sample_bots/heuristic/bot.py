"""A sound club player: makes voids, counts cards, flushes spades and stops a moon.

Each choice gives every legal card a cost, in rough penalty points, and takes the cheapest.
"""

from itertools import combinations

from hearts_sdk import (
    ACE,
    HEARTS,
    QUEEN,
    QUEEN_OF_SPADES,
    SPADES,
    Bot,
    Card,
    Suit,
    View,
    serve,
)

QUEEN_GUARDS = 4  # low spades that make the queen safer to keep than to pass
MOON_ALARM = 8  # points, all taken by one opponent, at which to start fighting a moon


def by_suit(cards: tuple[Card, ...]) -> dict[Suit, list[Card]]:
    suits: dict[Suit, list[Card]] = {suit: [] for suit in Suit}
    for card in cards:
        suits[card.suit].append(card)
    return suits


def trouble(cards: list[Card]) -> float:
    """The points that holding these cards of one suit, low to high, is likely to cost."""
    if not cards:
        return -2.0  # a void is a way to throw out other trouble
    if cards[0].suit == SPADES:
        guards = sum(card.rank < QUEEN for card in cards)
        exposed = max(0.0, 1 - guards / QUEEN_GUARDS)
        high = sum(12 if card.rank == QUEEN else 6 for card in cards if card.rank >= QUEEN)
        return high * exposed - 0.6 * min(guards, QUEEN_GUARDS)
    # The lowest card goes on the suit's first round, the next on its second, and so on. Each is
    # safe if it is low for its round.
    risk = sum(max(0, card.rank - 4 - 2 * turn) for turn, card in enumerate(cards))
    return risk * (0.42 if cards[0].suit == HEARTS else 0.3) + 0.3 * min(len(cards), 3) - 1


class Heuristic(Bot):
    def pass_cards(self, view: View) -> tuple[Card, ...]:
        suits = by_suit(view.hand)

        def kept_trouble(passed: tuple[Card, ...]) -> float:
            return sum(trouble([c for c in cards if c not in passed]) for cards in suits.values())

        # Only the top three of a suit are ever worth passing.
        tops = [c for cards in by_suit(view.legal).values() for c in cards[-3:]]
        return min(combinations(tops, 3), key=kept_trouble)

    def play(self, view: View) -> Card:
        table = Table(view)
        if view.suit_led is None:
            return min(view.legal, key=table.cost_of_leading)
        if view.legal[0].suit == view.suit_led:
            return min(view.legal, key=table.cost_of_following)
        return min(view.legal, key=table.cost_of_discarding)


class Table:
    """What can be counted from one view."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.trick, self.winning = view.trick, view.winning_card
        self.mine, self.out = by_suit(view.hand), by_suit(view.unseen)
        self.queen_is_out = QUEEN_OF_SPADES in self.out[SPADES]
        self.still_to_play = [(view.seat + step) % 4 for step in range(1, 4 - len(self.trick))]
        self.shooter = self.find_shooter()

    def find_shooter(self) -> int | None:
        """An opponent who has taken every point so far, and enough of them to worry about."""
        points = self.view.points
        most = max(points)
        hearts = most - 13 * (most >= 13 and not self.queen_is_out)
        if most == sum(points) and most >= MOON_ALARM and hearts >= 4:
            seat = points.index(most)
            return None if seat == self.view.seat else seat
        return None

    def chance_void(self, seat: int, suit: Suit) -> float:
        voids = self.view.voids
        if suit in voids[seat]:
            return 1.0
        holders = sum(suit not in voids[other] for other in range(4) if other != self.view.seat)
        return float((1 - 1 / holders) ** len(self.out[suit]))

    def chance_of_taking(self, card: Card) -> float:
        """That nobody still to play is forced to go above this card."""
        if self.winning and card.rank < self.winning.rank:
            return 0.0
        out = self.out[card.suit]
        lower = sum(other.rank < card.rank for other in out)
        forced = (2 / 3) ** lower * (1 - (2 / 3) ** (len(out) - lower))
        if lower == 0 and out and len(self.still_to_play) == 3:
            return 0.0
        following = [s for s in self.still_to_play if card.suit not in self.view.voids[s]]
        return float((1 - forced) ** len(following))

    def points_if_taken(self, card: Card) -> float:
        points: float = card.points + sum(played.points for played in self.trick)
        if self.view.trick_number == 1 and not self.view.rules.points_on_first_trick:
            return points
        for seat in self.still_to_play:
            void = self.chance_void(seat, card.suit)
            points += void * (bool(self.out[HEARTS]) + 13 / 3 * self.queen_is_out)
            if card.suit == HEARTS:
                points += 1 - void
            elif card.suit == SPADES and card.rank > QUEEN and self.queen_is_out:
                points += 13 / 3
        return points

    def relief(self, card: Card) -> float:
        """The trouble that playing this card now saves later."""
        held, out = self.mine[card.suit], self.out[card.suit]
        if card == QUEEN_OF_SPADES:
            return 8.0
        if card.suit == SPADES and card.rank > QUEEN and self.queen_is_out:
            return 4.0
        if not out:
            return 0.0
        height = sum(other.rank < card.rank for other in out) / len(out)
        relief = height * (1.6 if card.suit == HEARTS else 1.2) + card.rank / 100
        if card.suit == SPADES and (self.queen_is_out or QUEEN_OF_SPADES in held):
            # Low spades cannot take the queen, and they guard her or whatever is above her.
            return relief * 0.3 - 1.0 * (held[-1].rank >= QUEEN)
        return relief + 0.7 / len(held)  # a step towards a void

    def cost_of_leading(self, card: Card) -> float:
        cost = self.cost_of_following(card)
        spades = self.mine[SPADES]
        if card.suit == SPADES and self.queen_is_out and spades[-1].rank < QUEEN:
            cost -= 1.2  # flush the queen: every round brings her holder closer to taking her
        return cost

    def cost_of_following(self, card: Card) -> float:
        taking, points = self.chance_of_taking(card), self.points_if_taken(card)
        if self.shooter is not None:
            # Any point stops the moon, so take a cheap one, and until then keep the high cards.
            if 0.5 < points < 10:
                return -taking * 10 + card.rank / 100
            return taking * points + card.rank / 10 + card.points
        return taking * (points + 0.15) - self.relief(card)

    def cost_of_discarding(self, card: Card) -> float:
        if self.shooter is not None and self.winning:
            taker = self.view.played_by[self.trick.index(self.winning) - len(self.trick)]
            if taker != self.shooter and self.shooter not in self.still_to_play:
                return -card.points * 10 - card.rank / ACE
            return card.rank / ACE + (card.suit == HEARTS) - 2 * (card == QUEEN_OF_SPADES)
        held = self.mine[card.suit]
        eased = trouble(held) - trouble([other for other in held if other != card])
        return -self.relief(card) - 0.3 * eased * bool(self.out[card.suit]) - 0.2 * card.points


if __name__ == "__main__":
    serve(Heuristic)
