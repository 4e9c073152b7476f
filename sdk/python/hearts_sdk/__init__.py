"""Write a bot that plays Hearts.

bot       Bot and BatchBot, the classes to subclass
view      View, what a seat knows when it decides
packed    a view as bytes
cards     Card, Suit, and sets of cards as integers
settings  Rules and the presets
rules     what is legal and what it scores
server    serve, which answers the referee
state     State, a hand to copy and play forward, and PossibleStates, all that a view allows
sampling  where the hidden cards can be, on card sets
"""

from typing import TYPE_CHECKING

from hearts_sdk.bot import BatchBot, Bot, Move
from hearts_sdk.cards import (
    ACE,
    ACE_OF_SPADES,
    CLUBS,
    DECK,
    DIAMONDS,
    HEARTS,
    JACK,
    JACK_OF_DIAMONDS,
    KING,
    KING_OF_SPADES,
    QUEEN,
    QUEEN_OF_SPADES,
    SPADES,
    TWO_OF_CLUBS,
    Card,
    MalformedCardError,
    Suit,
    parse_cards,
)
from hearts_sdk.server import serve
from hearts_sdk.settings import PRESETS, STANDARD, Direction, Rules, RulesError
from hearts_sdk.view import Trick, View

if TYPE_CHECKING:
    from hearts_sdk.state import IllegalMoveError, PossibleStates, State
else:

    def __getattr__(name: str) -> object:
        # Most bots never look ahead, and so need not pay to import this.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from hearts_sdk import state

        return getattr(state, name)


__all__ = [
    "ACE",
    "ACE_OF_SPADES",
    "CLUBS",
    "DECK",
    "DIAMONDS",
    "HEARTS",
    "JACK",
    "JACK_OF_DIAMONDS",
    "KING",
    "KING_OF_SPADES",
    "PRESETS",
    "QUEEN",
    "QUEEN_OF_SPADES",
    "SPADES",
    "STANDARD",
    "TWO_OF_CLUBS",
    "BatchBot",
    "Bot",
    "Card",
    "Direction",
    "IllegalMoveError",
    "MalformedCardError",
    "Move",
    "PossibleStates",
    "Rules",
    "RulesError",
    "State",
    "Suit",
    "Trick",
    "View",
    "parse_cards",
    "serve",
]
