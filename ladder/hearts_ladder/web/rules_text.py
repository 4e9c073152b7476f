"""A ladder's rules as sentences, so that the page states the variant in force and no other."""

from __future__ import annotations

from hearts_ladder.web.rendering import count
from hearts_sdk.cards import cards_in
from hearts_sdk.settings import Direction, Moon, QueenForced, Rules, Ties

_QUEEN = "the queen of spades"


def rules_in_words(rules: Rules) -> list[tuple[str, str]]:
    """A heading and a paragraph for each part of the game."""
    parts = {
        "The deal": ["Four players get thirteen cards each. Aces are high, and nothing is trumps."],
        "The pass": _passing(rules),
        "Tricks": _tricks(rules),
        "Leading": _leading(rules),
        "Points": _points(rules),
        "The end": _ending(rules),
    }
    return [(heading, " ".join(filter(None, said))) for heading, said in parts.items()]


def _passing(rules: Rules) -> list[str]:
    if set(rules.passing) == {Direction.NONE}:
        return ["No cards are passed."]
    ways = ["nowhere" if way is Direction.NONE else way.name.lower() for way in rules.passing]
    kept = " ".join(cards_in(rules.unpassable))
    return [
        "Everyone picks three cards to pass before seeing what they get.",
        f"From hand to hand, passes go {', then '.join(ways)}, and the cycle repeats.",
        kept and f"These may not be passed: {kept}.",
    ]


def _tricks(rules: Rules) -> list[str]:
    opening = "any club" if rules.any_club_opens else "it"
    return [
        f"The holder of the two of clubs opens with {opening}. You must follow suit if you can.",
        "The highest card of the suit led takes the trick, and its taker leads next.",
        "Points may be played to the first trick."
        if rules.points_on_first_trick
        else f"You may not play a heart or {_QUEEN} to the first trick if you hold any other card.",
        {
            QueenForced.NEVER: "",
            QueenForced.ALWAYS: f"Unless you are leading, you must play {_QUEEN} when you may.",
            QueenForced.WHEN_SAFE: (
                f"You must play {_QUEEN} when you may and it cannot take the trick: when you are "
                "void in the suit led, or the ace or king is in a spade trick."
            ),
        }[rules.queen_forced],
    ]


def _leading(rules: Rules) -> list[str]:
    said = ["A heart may be led at any time."]
    if rules.must_break_hearts:
        breaker = f"a heart or {_QUEEN}" if rules.queen_breaks_hearts else "one"
        spared = rules.hearts_instead_of_queen or not rules.may_lead_queen
        said = [
            f"You may not lead a heart until {breaker} has been played, unless you hold only "
            "hearts.",
            f"With only hearts and {_QUEEN}, you "
            + ("may lead a heart even so." if spared else "must lead the queen until then."),
        ]
    return [*said, "" if rules.may_lead_queen else f"You may lead {_QUEEN} only as your last card."]


def _points(rules: Rules) -> list[str]:
    shoot = "Take all fourteen and you shoot the moon:"
    jack, no_tricks = rules.jack_of_diamonds, rules.no_tricks
    return [
        f"Each heart that you take costs 1 point, and {_QUEEN} costs 13.",
        {
            Moon.OTHERS_ADD: f"{shoot} you score 0, and each of the others 26.",
            Moon.SHOOTER_SUBTRACTS: f"{shoot} you score -26, and the others 0.",
            Moon.OFF: "There is no shooting the moon.",
        }[rules.moon],
        f"The jack of diamonds scores {jack}." if jack else "",
        f"Taking no trick scores {no_tricks}, except in a hand with a moon." if no_tricks else "",
    ]


def _ending(rules: Rules) -> list[str]:
    hands = count(rules.max_hands, "hand")
    return [
        f"The game ends after the hand in which a score reaches {rules.end_score:,}, or after "
        f"{hands}. The lowest score wins.",
        "Equal scores share a place."
        if rules.ties is Ties.DRAW
        else "While the lowest score is shared, more hands are played.",
    ]
