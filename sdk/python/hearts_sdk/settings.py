"""The settings that choose a variant of Hearts, and the presets."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from hearts_sdk.cards import MalformedCardError, card_set, cards_in, parse_cards


class Direction(IntEnum):
    """Where a pass goes: to seat `(seat + direction) % 4`."""

    LEFT = 1
    ACROSS = 2
    RIGHT = 3
    NONE = 4


class Ties(IntEnum):
    DRAW = 1
    PLAY_ON = 2


class QueenForced(IntEnum):
    NEVER = 1
    ALWAYS = 2
    WHEN_SAFE = 3


class Moon(IntEnum):
    OTHERS_ADD = 1
    SHOOTER_SUBTRACTS = 2
    OFF = 3


class RulesError(ValueError):
    """A setting is unknown or has an impossible value."""


class Rules(NamedTuple):
    """A variant of Hearts; docs/rules.md explains each setting.

    A named tuple of numbers, so that Numba can take it as an argument.
    """

    end_score: int = 100
    max_hands: int = 100
    ties: Ties = Ties.DRAW
    passing: tuple[Direction, ...] = (
        Direction.LEFT,
        Direction.RIGHT,
        Direction.ACROSS,
        Direction.NONE,
    )
    unpassable: int = 0  # a card set
    any_club_opens: bool = False
    points_on_first_trick: bool = False
    must_break_hearts: bool = True
    queen_breaks_hearts: bool = False
    hearts_instead_of_queen: bool = False
    may_lead_queen: bool = True
    queen_forced: QueenForced = QueenForced.NEVER
    moon: Moon = Moon.OTHERS_ADD
    jack_of_diamonds: int = 0
    no_tricks: int = 0

    @classmethod
    def from_settings(cls, settings: Mapping[str, object]) -> Rules:
        """The rules that a rules file or a record spells out, starting from its `preset`."""
        changes = dict(settings)
        start = PRESETS[_word("preset", changes.pop("preset", "standard"), PRESETS)]
        return start._replace(**{key: _read(key, value) for key, value in changes.items()})

    def settings(self) -> dict[str, object]:
        """Every setting, as a rules file spells it."""
        return {key: _spell(key, value) for key, value in self._asdict().items()}

    def changed_settings(self) -> dict[str, object]:
        """The settings that differ from the standard rules."""
        standard = STANDARD.settings()
        return {key: value for key, value in self.settings().items() if value != standard[key]}


STANDARD = Rules()
PRESETS = {
    "standard": STANDARD,
    "hjerter": Rules(end_score=101),
    "hartenjagen": Rules(queen_forced=QueenForced.ALWAYS, may_lead_queen=False),
}

_RANGES = {
    "end_score": (1, 10_000),
    "max_hands": (1, 1_000),
    "jack_of_diamonds": (-100, 100),
    "no_tricks": (-100, 100),
}
_MOST_UNPASSABLE = 10  # so that any thirteen cards hold three to pass


def _read(key: str, value: object) -> Any:
    if key not in Rules._fields:
        raise RulesError(
            f"{key!r} is not a setting; the settings are preset, {', '.join(Rules._fields)}"
        )
    if key == "passing":
        if not isinstance(value, list) or not value:
            raise _refusal(key, value, 'a list of one or more of "left", "right", "across", "none"')
        return tuple(_member(key, word, Direction) for word in value)
    if key == "unpassable":
        return _read_unpassable(value)
    if key in _RANGES:
        low, high = _RANGES[key]
        if isinstance(value, float) and value.is_integer():  # as tools that rewrite JSON spell it
            value = int(value)
        if type(value) is not int or not low <= value <= high:
            raise _refusal(key, value, f"a whole number from {low} to {high}, without quotes")
        return value
    default = getattr(STANDARD, key)
    if isinstance(default, IntEnum):
        return _member(key, value, type(default))
    if not isinstance(value, bool):
        raise _refusal(key, value, "true or false, without quotes")
    return value


def _read_unpassable(value: object) -> int:
    allowed = f'a list of at most {_MOST_UNPASSABLE} cards, such as ["2C", "QS"]'
    if not isinstance(value, list):
        raise _refusal("unpassable", value, allowed)
    try:
        cards = card_set(parse_cards(" ".join(map(str, value))))
    except MalformedCardError as error:
        raise RulesError(f"unpassable: {error}") from None
    if cards.bit_count() > _MOST_UNPASSABLE:
        raise _refusal("unpassable", value, allowed)
    return cards


def _member(key: str, value: object, kind: type[IntEnum]) -> IntEnum:
    return kind[_word(key, value, [member.name.lower() for member in kind]).upper()]


def _word(key: str, value: object, words: Collection[str]) -> str:
    word = value.strip().lower() if isinstance(value, str) else ""
    if word not in words:
        raise _refusal(key, value, "one of " + ", ".join(f'"{word}"' for word in words))
    return word


def _refusal(key: str, value: object, allowed: str) -> RulesError:
    return RulesError(f"{key} cannot be {value!r:.80}: it must be {allowed}")


def _spell(key: str, value: Any) -> object:
    if key == "passing":
        return [direction.name.lower() for direction in value]
    if key == "unpassable":
        return [str(card) for card in cards_in(value)]
    return value.name.lower() if isinstance(value, IntEnum) else value
