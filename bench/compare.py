"""How often `hearts compare` errs, and how many games its pairing saves.

Real games are played once: a sample bot, and the same bot with 5% of its decisions changed. Boards
drawn from those games, with replacement, then go through the real rounds and the real verdict.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from tabulate import tabulate

from hearts_referee.boards import SEATINGS, secret_from_seed
from hearts_referee.compare import GAMES_A_BOARD, Verdict, judge, plan_rounds
from hearts_referee.confidence import estimate
from hearts_referee.margins import Margins, board_cap
from hearts_referee.match import stream_match
from hearts_referee.program import FILLER, Program, sample_bot
from hearts_referee.spec import MatchSpec
from hearts_referee.workers import default_jobs
from hearts_sdk import STANDARD

MOST_GAMES = 20_000
CAP = board_cap(STANDARD)
rng = np.random.default_rng(1)


def play(program, boards):
    games = []
    programs = (program, *[sample_bot(FILLER)] * 3)
    spec = MatchSpec(programs, secret_from_seed("bench"), boards * SEATINGS, record=True)
    stream_match(spec, lambda report: games.extend(report.outcomes), default_jobs())
    return sorted(games, key=lambda game: game.index)


def pool(pairs):
    """Points saved and hands, for each four pairs of games."""
    margins = Margins(STANDARD)
    for index, (new, old) in enumerate(pairs):
        margins.add(replace(new, board=index // SEATINGS), old)
    return np.array([(margins.points[b] / 4, hands) for b, hands in margins.hands.items()])


def run(boards, cap=CAP):
    """One comparison: its verdict and its games."""
    drawn = boards[rng.integers(len(boards), size=MOST_GAMES // GAMES_A_BOARD)]
    for played in plan_rounds(MOST_GAMES):
        verdict = judge(estimate(*drawn[: played.stop].T, cap))
        if verdict != Verdict.UNDECIDED:
            break
    return verdict, played.stop * GAMES_A_BOARD


def row(label, boards, runs, cap=CAP):
    verdicts, games = zip(*(run(boards, cap) for _ in range(runs)), strict=True)
    counts = Counter(verdicts)
    margin = boards[:, 0].sum() / boards[:, 1].sum()
    return [label, margin, *(100 * counts[v] / runs for v in Verdict), round(np.mean(games))]


def shifted(boards, margin):
    """The same scatter and skew, round another true margin."""
    change = margin - boards[:, 0].sum() / boards[:, 1].sum()
    return np.column_stack([boards[:, 0] + change * boards[:, 1], boards[:, 1]])


def rare(swing, one_in):
    """Boards without a difference, but for one great swing."""
    return np.array([(swing, 44)] + [(0, 44)] * (one_in - 1), float)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bot", default="heuristic", choices=["greedy", "heuristic"])
    parser.add_argument("--boards", type=int, default=144)
    parser.add_argument("--runs", type=int, default=500)
    options = parser.parse_args()
    bots = Path(__file__).resolve().parent / "bots"
    new = play(Program("new", f"python slipping.py {options.bot}", folder=bots), options.boards)
    old = play(sample_bot(options.bot), options.boards)
    paired = pool(zip(new, old, strict=True))
    # Each game once on either side, several times over, with no deal shared within a four.
    unpaired = pool(
        (new[one], old[other])
        for _ in range(8)
        for one, other in zip(rng.permutation(len(new)), rng.permutation(len(old)), strict=True)
    )
    unpaired = shifted(unpaired, paired[:, 0].sum() / paired[:, 1].sum())
    runs = options.runs
    rows = [
        row("5% of decisions differ, paired", paired, runs),
        # With whichever cap suits it best, so as not to flatter the pairing.
        min(
            (row("5% of decisions differ, unpaired", unpaired, runs, CAP * n) for n in (1, 2, 4)),
            key=lambda figures: figures[-1],
        ),
        row("equal, 5% of decisions differ", shifted(paired, 0), runs),
        row("equal, as noisy as unpaired", shifted(unpaired, 0), runs),
        row("equal, a great loss in 1 board of 50", shifted(rare(-76, 50), 0), runs),
        row("identical", rare(0, 1), 1),
        row("just unequal, by a great loss in 1 of 17", rare(-76, 17), runs),
    ]
    headers = ["bots", "true margin", *(f"% {verdict}" for verdict in Verdict), "mean games"]
    print(tabulate(rows, headers, floatfmt=("", ".2f", ".1f", ".1f", ".1f", ".1f")))
    print(f"\nPaired play needs {rows[0][-1] / rows[1][-1]:.2f} of the games of unpaired play.")


if __name__ == "__main__":
    main()
