"""Write a bot that plays Hearts.

bot       Bot and BatchBot, the classes to subclass
view      View, what a seat knows when it decides
cards     Card, Suit, and sets of cards as integers
settings  Rules and the presets
rules     what is legal and what it scores
server    serve, which answers the referee
"""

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
    "MalformedCardError",
    "Move",
    "Rules",
    "RulesError",
    "Suit",
    "Trick",
    "View",
    "parse_cards",
    "serve",
]
