import numpy as np
import pytest

from hearts_referee.compare import Verdict, judge, plan_rounds
from hearts_referee.confidence import Estimate, estimate

CAP, HANDS = 80, 44


def looks(totals, most_games=3072):
    for boards in plan_rounds(most_games):
        yield estimate(totals[: boards.stop], [HANDS] * boards.stop, CAP)


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (lambda rng: rng.normal(0, 45, 384), 0),
        # Intervals from the sample's variance fail here: most short runs show none.
        (lambda rng: -76.0 * (rng.random(384) < 0.02), -76 * 0.02 / HANDS),
    ],
    ids=["noisy", "rare great losses"],
)
def test_the_truth_stays_inside_at_every_look(draw, truth):
    rng = np.random.default_rng(1)
    missed = [any(not e.low < truth < e.high for e in looks(draw(rng))) for _ in range(60)]
    assert sum(missed) <= 3


def test_identical_bots_are_equal_but_not_at_once():
    verdicts = [judge(each) for each in looks(np.zeros(96), 768)]
    assert verdicts == [Verdict.UNDECIDED, Verdict.UNDECIDED, Verdict.EQUAL]


def test_a_real_gain_is_found_and_its_mirror_is_a_loss():
    totals = np.random.default_rng(2).normal(0.4 * HANDS, 25, 96)
    *_, gain = looks(totals, 768)
    *_, loss = looks(-totals, 768)
    assert 0.2 < gain.low < 0.4 < gain.high < 0.6
    assert (loss.value, loss.low, loss.high) == (-gain.value, -gain.high, -gain.low)
    assert (judge(gain), judge(loss)) == (Verdict.BETTER, Verdict.WORSE)


def test_the_value_is_a_ratio_of_sums_even_when_far_beyond_the_cap():
    assert estimate([400, 640] * 6, [40, 60] * 6, CAP).value == 10.4


def test_a_few_boards_rule_nothing_out():
    few = estimate([300] * 5, [HANDS] * 5, CAP)
    assert (few.low, few.high, judge(few)) == (None, None, Verdict.UNDECIDED)


@pytest.mark.parametrize("figures", [(1, 0.5, 1.5), (0, -0.05, 0.05)])
def test_a_bot_that_faults_is_neither_better_nor_equal(figures):
    assert judge(Estimate(*figures), new_faulted=True) == Verdict.UNDECIDED


def test_rounds_double_and_stop_at_the_limit():
    rounds = list(plan_rounds(20_000))
    assert [boards.stop for boards in rounds] == [24, 48, 96, 192, 384, 768, 1536, 2500]
    assert [board for boards in rounds for board in boards] == list(range(2500))
