from hearts_sdk import Bot, Card, View, serve


class MyBot(Bot):
    """Each game gets its own instance, so it is safe to keep state on `self`."""

    def pass_cards(self, view: View) -> tuple[Card, ...]:
        """Choose three of `view.legal`, which is sorted from low to high."""
        return view.legal[-3:]

    def play(self, view: View) -> Card:
        """Choose one of `view.legal`."""
        legal, winning = view.legal, view.winning_card
        if winning is None:
            return legal[0]
        if legal[0].suit != winning.suit:
            view.note("cannot follow suit, so throwing my highest card")
            return legal[-1]
        ducks = [card for card in legal if card.rank < winning.rank]
        return ducks[-1] if ducks else legal[0]


if __name__ == "__main__":
    serve(MyBot)
