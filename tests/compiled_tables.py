"""For tests of compiled Hearts: its tables beside the SDK's states, and its bots' builds."""

import os
import runpy
import shutil
import subprocess
import sys

from hearts_referee.build import built
from hearts_referee.program import sample_bot
from hearts_sdk import DECK, State
from hearts_sdk.cards import cards_in
from hearts_sdk.rl import keep_compiled_code_in
from support import ROOT


def state_of(table, rules):
    """The State that a freshly dealt table stands for."""
    hands = [cards_in(int(hand)) for hand in table["hands"]]
    return State(hands, rules, int(table["hand_number"]), table["scores"].tolist())


def follow_hand(env, rules):
    """Play a random hand at an environment's one table, and the same cards in a State.

    Yields the state before each pass or play, and finally the environment's last step too.
    """
    state = state_of(env.tables[0], rules)
    while not state.is_over:
        yield state, None
        cards = []
        for _ in range(3 if state.is_passing else 1):
            numbers = env.random_cards()
            step = env.step(numbers)
            cards.append(DECK[numbers[0]])
        state.pass_cards(cards) if state.is_passing else state.play(*cards)
    yield state, step


def load_sample(name):
    """The names that a sample's bot.py defines."""
    folder = str(ROOT / "sample_bots" / name)
    sys.path.insert(0, folder)
    try:
        return runpy.run_path(f"{folder}/bot.py")
    finally:
        sys.path.remove(folder)


def use_build(name):
    """Take compiled code from a sample's build, so that the tests compile it only once."""
    keep_compiled_code_in(built(sample_bot(name)).folder / "compiled")


def cache_log_when_moved(name, folder):
    """Build a sample, start a copy of it elsewhere, and return what Numba did with its cache."""
    copy = shutil.copytree(built(sample_bot(name)).folder, folder / name, copy_function=shutil.copy)
    command = [sys.executable, "bot.py", "--compile"]
    variables = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    return subprocess.check_output(command, cwd=copy, env=variables, text=True)


def lead(games, ours):
    """Points a hand fewer for the first `ours` bots than for the rest."""
    gap = sum(
        -score / ours if bot < ours else score / (4 - ours)
        for game in games
        for bot, score in zip(game.order, game.scores, strict=True)
    )
    return gap / sum(game.hands for game in games)
