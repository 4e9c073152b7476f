"""Ducks every trick that it can, and dumps the queen. It never looks past the current trick."""

from hearts_sdk import QUEEN, QUEEN_OF_SPADES, SPADES, Bot, Card, View, serve


def danger(card: Card) -> tuple[bool, int, int]:
    """Sorts the queen last, the spades that catch her next, and then hearts and high cards."""
    return card.suit == SPADES and card.rank >= QUEEN, card.points, card.rank


class Greedy(Bot):
    def pass_cards(self, view: View) -> list[Card]:
        return sorted(view.legal, key=lambda card: (danger(card)[0], card.rank))[-3:]

    def play(self, view: View) -> Card:
        legal, winning = view.legal, view.winning_card
        if winning is None:
            return legal[0]
        if legal[0].suit != winning.suit:
            return max(legal, key=danger)
        ducks = [card for card in legal if card.rank < winning.rank]
        if ducks:
            return max(ducks, key=danger)
        # It cannot duck. Last to play, it takes the trick anyway, so it spends a high card.
        others = [card for card in legal if card != QUEEN_OF_SPADES]
        return others[-1] if len(view.trick) == 3 else others[0]


if __name__ == "__main__":
    serve(Greedy)
