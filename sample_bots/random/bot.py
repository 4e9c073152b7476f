"""Plays any legal card. The floor that every other bot should clear."""

from hearts_sdk import Bot, Card, View, serve


class Random(Bot):
    # view.rng, not the random module: then a match's seed repeats these choices too.

    def pass_cards(self, view: View) -> list[Card]:
        return view.rng.sample(view.legal, 3)

    def play(self, view: View) -> Card:
        return view.rng.choice(view.legal)


if __name__ == "__main__":
    serve(Random)
