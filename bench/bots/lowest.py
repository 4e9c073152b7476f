"""The trivial bot of the benchmarks."""

from hearts_sdk import Bot, serve


class Lowest(Bot):
    def pass_cards(self, view):
        return view.legal[-3:]

    def play(self, view):
        return view.legal[0]


if __name__ == "__main__":
    serve(Lowest)
