"""The baseline: a minimal referee that sends one JSON line per move to four bots over pipes.

    python bench/pipe_referee.py GAMES [CORE]

It plays standard Hearts, with no clock, records or faults, and prints the hands played. Its rules
are its own, in plain Python, as such a referee's would be. To make it a hard baseline, a line holds
only the hand, the legal cards and the trick: far less than one of our views.
"""

import json
import os
import random
import subprocess
import sys

BOT = """
import json, os, sys
for line in sys.stdin:
    view = json.loads(line)
    move = view["legal"][-3:] if view["trick"] is None else view["legal"][0]
    os.write(1, (json.dumps(move) + "\\n").encode())
"""
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"]
ORDER = {card: number for number, card in enumerate(DECK)}
POINTS = {card: 13 if card == "QS" else int(card[1] == "H") for card in DECK}


def ask(bot, view):
    os.write(bot.stdin.fileno(), (json.dumps(view) + "\n").encode())
    return json.loads(bot.stdout.readline())


def legal_cards(hand, plays, trick, broken):
    if not plays:
        return ["2C"]
    if not trick:
        return hand if broken else [card for card in hand if card[1] != "H"] or hand
    legal = [card for card in hand if card[1] == trick[0][1]] or hand
    return [card for card in legal if not POINTS[card]] or legal if len(plays) < 4 else legal


def play_hand(bots, rng, shift):
    deck = rng.sample(DECK, 52)
    hands = [sorted(deck[seat::4], key=ORDER.get) for seat in range(4)]
    plays, points, broken = [], [0] * 4, False

    def view(seat, legal, trick=None):
        return {"hand": hands[seat], "legal": legal, "trick": trick}

    if shift:
        passes = [ask(bots[seat], view(seat, hands[seat])) for seat in range(4)]
        for seat in range(4):
            kept = [card for card in hands[seat] if card not in passes[seat]]
            hands[seat] = sorted(kept + passes[(seat - shift) % 4], key=ORDER.get)
    leader = next(seat for seat in range(4) if "2C" in hands[seat])
    for _ in range(13):
        trick = []
        for step in range(4):
            seat = (leader + step) % 4
            legal = legal_cards(hands[seat], plays, trick, broken)
            card = ask(bots[seat], view(seat, legal, trick))
            assert card in legal
            hands[seat].remove(card)
            trick.append(card)
            plays.append(card)
            broken = broken or card[1] == "H"
        best = max((card for card in trick if card[1] == trick[0][1]), key=ORDER.get)
        leader = (leader + trick.index(best)) % 4
        points[leader] += sum(map(POINTS.get, trick))
    return [26 - taken for taken in points] if 26 in points else points


def main(games, core=None):
    if core is not None:
        os.sched_setaffinity(0, {core})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    bots = [subprocess.Popen([sys.executable, "-c", BOT], **pipes) for _ in range(4)]
    rng, played = random.Random(core), 0
    for _ in range(games):
        scores, number = [0] * 4, 0
        while max(scores) < 100:
            points = play_hand(bots, rng, (1, 3, 2, 0)[number % 4])
            scores = [score + taken for score, taken in zip(scores, points, strict=True)]
            number += 1
        played += number
    for bot in bots:
        bot.communicate()
    print(played)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
