import pickle
import sys

import numpy as np
import pytest

from hearts_sdk.rl import VectorEnv
from hearts_sdk.rl.network import Network, load_network
from hearts_sdk.rl.training import __main__ as command
from hearts_sdk.rl.training import run as runs
from hearts_sdk.rl.training.critic import judge
from hearts_sdk.rl.training.lineups import CAREFUL, DUCKING, LEARNER, RANDOM, advance, draw_lineups
from hearts_sdk.rl.training.run import Run
from hearts_sdk.rl.training.self_play import play_hand
from hearts_sdk.rl.training.soap import Soap
from hearts_sdk.rules import penalty_points

READ_FEATURES = "suit", "table", "card", "critic_secrets"


def self_play(run):
    lineups = draw_lineups(len(run.env.tables), run.rng)
    return play_hand(run.env, lineups, run.network, run.past[0], run.rng)


def test_the_learner_sits_at_every_table_and_meets_every_kind_of_opponent():
    lineups = draw_lineups(2000, np.random.default_rng(1))
    assert (lineups == LEARNER).any(axis=1).all()
    assert set(lineups.ravel()) == set(range(5))


@pytest.mark.parametrize(("better", "worse"), [(CAREFUL, DUCKING), (DUCKING, RANDOM)])
def test_each_scripted_opponent_beats_the_one_below(better, worse):
    env, lineups = VectorEnv(4000, seed=1), np.tile([better, worse], (4000, 2))
    waiting = advance(env.tables, lineups, np.full(4000, -1), np.zeros(1, np.uint64))
    assert (waiting == -1).all()
    points = penalty_points(env.tables["taken"])
    assert points[:, 0::2].mean() + 0.5 < points[:, 1::2].mean()


def test_a_batch_of_decisions_keeps_each_ones_cards_and_chances():
    run = Run(1, tables=50)
    run.network.weights["score"] *= 100  # so that the chances are far from even
    decisions, points = self_play(run)
    assert points.sum(axis=1).min() > 0
    batch = decisions.select(np.arange(3, len(decisions.chosen), 7))
    scores, _ = run.network.forward(batch.features)
    for position, chosen in enumerate(batch.chosen):
        odds = np.exp(scores[batch.features.positions == position])
        assert len(odds) > 1
        assert np.log(odds[chosen] / odds.sum()) == pytest.approx(
            batch.log_chances[position], abs=1e-4
        )


def test_a_checkpoint_goes_on_exactly_as_the_run_would_have():
    run = Run(1, tables=10)
    self_play(run)
    resumed = pickle.loads(pickle.dumps(run))
    assert np.array_equal(self_play(resumed)[0].advantages, self_play(run)[0].advantages)


def test_the_optimiser_solves_a_badly_conditioned_problem():
    rng = np.random.default_rng(1)
    inputs = rng.normal(size=(200, 6)) * np.logspace(0, -2, 6) @ np.linalg.qr(rng.random((6, 6)))[0]
    truth, weights = rng.normal(size=(6, 3)), np.zeros((6, 3), np.float32)
    optimiser = Soap(weights)
    for rate in np.linspace(0.1, 0, 300):
        weights -= rate * optimiser.direction(inputs.T @ inputs @ (weights - truth))
    assert np.abs(weights - truth).max() < 0.01


def test_saved_weights_can_start_a_run(tmp_path):
    run = Run(1, tables=1)
    run.network.save(tmp_path / "w.npz")
    loaded = load_network(tmp_path / "w.npz")
    other = Run(2, tables=1, start=loaded)
    assert np.array_equal(other.network.weights["trunk"], run.network.weights["trunk"])
    with pytest.raises(ValueError, match="other or wider layers"):
        Run(2, tables=1, start=Network({"trunk": np.zeros(1)}))


def test_narrower_weights_start_a_run_that_plays_as_they_did(monkeypatch):
    with monkeypatch.context() as patch:
        narrow = {
            name: (inputs if name in READ_FEATURES else inputs // 2, max(1, outputs // 2), biased)
            for name, (inputs, outputs, biased) in runs._LAYERS.items()
        }
        patch.setattr(runs, "_LAYERS", narrow)
        small = Run(1, tables=5)
    wide = Run(2, tables=5, start=small.network)
    assert wide.network.weights["trunk"].size == 4 * small.network.weights["trunk"].size
    seen = self_play(small)[0][:2]
    for before, after in zip(judge(small.network, *seen), judge(wide.network, *seen), strict=True):
        assert after == pytest.approx(before, abs=1e-5)
    with monkeypatch.context() as patch:
        patch.setattr(runs, "_LAYERS", narrow)
        with pytest.raises(ValueError, match="wider layers"):
            Run(3, tables=1, start=wide.network)


def test_weights_for_another_encoding_are_refused(tmp_path):
    np.savez(tmp_path / "w.npz", encoding=0)
    with pytest.raises(ValueError, match="trained on feature encoding 0"):
        load_network(tmp_path / "w.npz")


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("notes.txt", ["--hands", "0"], "at least 1"),
        ("notes.txt", ["--start", "notes.txt"], "not a file of weights"),
        ("notes.txt", ["--start", "missing.npz"], "No such file"),
        ("weights.npz", [], "would be overwritten"),
        ("checkpoint.pickle", [], "not a checkpoint"),
    ],
)
def test_the_command_refuses_bad_input(file, options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / file).write_text("")
    monkeypatch.setattr(sys, "argv", ["training", ".", *options])
    with pytest.raises(SystemExit, match="2"):
        command.main()
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == [file]


def test_a_step_of_learning_favours_the_cards_that_did_well():
    torch = pytest.importorskip("torch")
    from hearts_sdk.rl.training.learning import gradients

    torch.set_flush_denormal(False)  # as it was: Hypothesis, in other tests, insists on it
    run = Run(1, tables=20)
    decisions, _ = self_play(run)
    # Reward the first card on offer, whatever it is.
    decisions = decisions._replace(advantages=np.float32(decisions.chosen == 0) - 0.3)
    firsts = np.unique(decisions.features.positions, return_index=True)[1]
    slopes, figures = gradients(run.network, decisions, 0.0)
    assert figures["drift"] < 1e-6  # PyTorch and NumPy agree on the network
    for name, weights in run.network.weights.items():
        weights -= 0.5 * slopes[name] * (name == "score")
    scores, _ = run.network.forward(decisions.features)
    assert (scores[firsts] - scores[firsts + 1]).mean() > 0
