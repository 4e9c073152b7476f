"""Trains a network for the `champion` bot by self-play. The same command resumes a run."""

from __future__ import annotations

import argparse
import pickle
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from hearts_sdk.rl.network import load_network
from hearts_sdk.rl.training.run import Run

_HANDS_PER_CHECKPOINT = 25_000


def begin(checkpoint: Path, seed: int, start: Path | None) -> Run:
    if not checkpoint.exists():
        return Run(seed, start=load_network(start) if start else None)
    try:
        run: Run = pickle.loads(checkpoint.read_bytes())
    except (pickle.UnpicklingError, EOFError) as error:
        raise ValueError(f"{checkpoint} is not a checkpoint: {error}") from None
    print(f"Resuming {checkpoint} after {run.hands:,} hands.", file=sys.stderr)
    return run


def train(run: Run, hands: int, checkpoint: Path, weights: Path) -> None:
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    draft = checkpoint.with_suffix(".draft")  # so that stopping never leaves half a file
    while True:
        draft.write_bytes(pickle.dumps(run))
        draft.replace(checkpoint)
        run.network.save(draft)
        draft.replace(weights)
        if run.hands >= hands:
            return
        began, first, rounds = time.process_time(), run.hands, []
        while run.hands < min(hands, first + _HANDS_PER_CHECKPOINT):
            rounds.append(run.improve(run.hands / hands))
        pace = (run.hands - first) / (time.process_time() - began)
        means = (f"{name} {np.mean([r[name] for r in rounds]):.3g}" for name in rounds[0])
        print(f"{run.hands:,} hands, {pace:.0f} a CPU second", *means, sep=", ", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser("python -m hearts_sdk.rl.training", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the checkpoint and weights.npz go")
    parser.add_argument("--hands", type=int, default=1_000_000, help="in all (default %(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="for a new run")
    parser.add_argument("--start", type=Path, help="weights for a new run to start from")
    given = parser.parse_args()
    if given.hands < 1 or given.seed < 0:
        parser.error("--hands must be at least 1, and --seed at least 0")
    checkpoint, weights = given.folder / "checkpoint.pickle", given.folder / "weights.npz"
    if weights.exists() and not checkpoint.exists():
        parser.error(f"{weights} would be overwritten: train in another folder")
    try:
        run = begin(checkpoint, given.seed, given.start)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if not find_spec("torch"):
        parser.error(
            "training needs PyTorch. In a clone of Hearts Arena, run: pip install '.[train]'"
        )
    try:
        train(run, given.hands, checkpoint, weights)
    except KeyboardInterrupt:
        parser.exit(130, "Stopped. The same command resumes from the last checkpoint.\n")
    except OSError as error:
        sys.exit(f"Cannot save in {given.folder}: {error}")
    print(weights)


if __name__ == "__main__":
    main()
