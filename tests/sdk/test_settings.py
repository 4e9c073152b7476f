import pytest
from hypothesis import given

from hearts_sdk import PRESETS, Rules, RulesError, protocol
from strategies import any_rules


def test_presets_differ_from_standard_as_documented():
    assert {name: rules.changed_settings() for name, rules in PRESETS.items()} == {
        "standard": {},
        "hjerter": {"end_score": 101},
        "hartenjagen": {"queen_forced": "always", "may_lead_queen": False},
    }


def test_settings_start_from_a_preset():
    rules = Rules.from_settings({"preset": "hjerter", "unpassable": ["qs", "2♣"]})
    assert rules.changed_settings() == {"end_score": 101, "unpassable": ["2C", "QS"]}


def test_a_whole_number_may_have_a_point():
    assert repr(Rules.from_settings({"max_hands": 1.0}).max_hands) == "1"


@given(any_rules)
def test_rules_survive_files_and_the_wire(rules):
    assert Rules.from_settings(rules.changed_settings()) == rules
    assert protocol.rules_from_message(protocol.rules_to_message(rules)).settings() == (
        rules.settings()
    )


@pytest.mark.parametrize(
    ("key", "value", "allowed"),
    [
        ("endscore", 50, "end_score"),
        ("preset", "dutch", "hartenjagen"),
        ("end_score", 0, "from 1"),
        ("end_score", "100", "without quotes"),
        ("end_score", 99.5, "whole number"),
        ("max_hands", True, "whole number"),
        ("moon", "on", "others_add"),
        ("must_break_hearts", "no", "true or false"),
        ("passing", [], "one or more"),
        ("passing", ["up"], "across"),
        ("unpassable", ["ZZ"], "not a card"),
        ("unpassable", [f"{rank}H" for rank in "23456789TJQ"], "at most 10"),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(key, value, allowed):
    with pytest.raises(RulesError, match=f"{key}.*{allowed}"):
        Rules.from_settings({key: value})
