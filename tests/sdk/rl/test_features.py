import numpy as np
import pytest
from hypothesis import given, settings

from compiled_tables import follow_hand
from hearts_sdk import Rules, View, parse_cards
from hearts_sdk.cards import card_set
from hearts_sdk.rl import VectorEnv, encode, tables_from_views
from hearts_sdk.rl.choices import distinct_choices
from hearts_sdk.rl.features import CARD_FEATURES, FEATURE_LIMIT, FLAT_FEATURES
from hearts_sdk.rl.training.lineups import VARIANTS
from strategies import any_rules


@settings(max_examples=25)
@given(any_rules)
def test_training_sees_just_what_a_bot_sees(rules):
    """A view holds nothing hidden, so this also shows that the features leak nothing."""
    env = VectorEnv(1, rules, seed=rules.end_score)
    for _ in range(2):
        for state, step in follow_hand(env, rules):
            if not step:
                from_view = encode(tables_from_views([state.view()]))
                for seen, trained_on in zip(from_view, env.observe(), strict=True):
                    assert np.array_equal(seen, trained_on)


def test_features_stay_within_their_limit():
    extreme = Rules(end_score=1, jack_of_diamonds=100, no_tricks=-100)
    env = VectorEnv(200, [*VARIANTS[-10:], extreme, Rules(end_score=10_000)], seed=1)
    for _ in range(200):
        assert all(np.abs(part).max() <= FEATURE_LIMIT for part in env.observe()[:3])
        env.step(env.random_cards())


def test_the_flat_form_has_each_legal_card_in_its_own_place():
    env = VectorEnv(7, seed=1)
    features = env.observe()
    flat = features.flat()
    assert flat.shape == (7, FLAT_FEATURES)
    cards = flat[:, -52 * CARD_FEATURES :].reshape(7, 52, CARD_FEATURES)
    assert np.array_equal(cards.any(axis=2), env.legal)
    assert np.array_equal(cards[env.legal], features.cards)


def test_no_views_give_no_features():
    assert encode(tables_from_views([])).flat().shape == (0, FLAT_FEATURES)


@pytest.mark.parametrize("choices", [[1], [1, -1], [1, 1 << 52]])
def test_choices_must_be_a_card_set_for_each_table(choices):
    with pytest.raises(ValueError, match="a card set for each of the 2 tables"):
        encode(VectorEnv(2).tables, choices)


@pytest.mark.parametrize(
    ("rules", "distinct"),
    [(Rules(), "3D 7D JS QS KS"), (Rules(jack_of_diamonds=-10), "3D 7D JD QD JS QS KS")],
)
def test_touching_cards_count_once_unless_they_score_differently(rules, distinct):
    hand = "3D 4D 5D 7D 8D 9D TD JD QD JS QS KS AS"
    view = View.from_text(
        hand, "2C", hand_number=4, rules=rules._replace(points_on_first_trick=True)
    )
    assert distinct_choices(tables_from_views([view]))[0] == card_set(parse_cards(distinct))
