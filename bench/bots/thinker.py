"""A bot that burns 5 ms of CPU on each decision."""

import time

from hearts_sdk import Bot, serve


def think():
    until = time.thread_time() + 0.005
    while time.thread_time() < until:
        pass


class Thinker(Bot):
    def pass_cards(self, view):
        think()
        return view.legal[-3:]

    def play(self, view):
        think()
        return view.legal[0]


if __name__ == "__main__":
    serve(Thinker)
