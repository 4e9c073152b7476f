"""Hypothesis strategies."""

from hypothesis import strategies as st

from hearts_sdk import DECK, STANDARD, Rules

_switches = {
    key: st.booleans() for key, value in STANDARD.settings().items() if type(value) is bool
}

any_rules = st.fixed_dictionaries(
    {
        "end_score": st.integers(1, 40),
        "max_hands": st.integers(1, 5),
        "ties": st.sampled_from(["draw", "play_on"]),
        "passing": st.lists(
            st.sampled_from(["left", "right", "across", "none"]), min_size=1, max_size=4
        ),
        "unpassable": st.lists(st.sampled_from(DECK), max_size=10),
        "queen_forced": st.sampled_from(["never", "always", "when_safe"]),
        "moon": st.sampled_from(["others_add", "shooter_subtracts", "off"]),
        "jack_of_diamonds": st.sampled_from([0, -10]),
        "no_tricks": st.sampled_from([0, -5]),
        **_switches,
    }
).map(Rules.from_settings)
