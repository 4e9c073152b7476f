"""What both ends of the protocol share: its names, its limits and the rules as a message."""

from __future__ import annotations

from hearts_sdk._proto import bot_pb2 as messages
from hearts_sdk.cards import card_set, cards_in, parse_cards
from hearts_sdk.settings import STANDARD, Direction, Rules

__all__ = ["messages"]

VERSION = 1
SERVICE = "hearts.v1.BotService"
STREAM_SERVICE = "hearts.v1.BotStreamService"
ADDRESS_VARIABLE = "HEARTS_BOT_ADDRESS"
# Standard input belongs to the protocol, so a debugger's keyboard comes on another descriptor.
KEYBOARD_VARIABLE = "HEARTS_KEYBOARD_FD"
MOST_REPLY_BYTES = 4 << 20
MOST_NOTE_CHARACTERS = 200
MOST_ERROR_BYTES = 1500  # so that a full batch of errors still fits in a reply
# Turns off gRPC's upkeep for real networks. It is an eighth of the cost of a call, and a bot that
# the sandbox has frozen cannot answer pings.
LOCAL_OPTIONS = [("grpc.http2.bdp_probe", 0), ("grpc.enable_channelz", 0)]


def rules_to_message(rules: Rules) -> messages.Rules:
    fields = rules._asdict()
    fields["unpassable"] = " ".join(cards_in(rules.unpassable))
    return messages.Rules(**fields)


def rules_from_message(message: messages.Rules) -> Rules:
    fields = {key: getattr(message, key) for key in Rules._fields}
    fields["unpassable"] = card_set(parse_cards(message.unpassable))
    fields["passing"] = map(Direction, message.passing)
    return Rules(**{key: type(getattr(STANDARD, key))(value) for key, value in fields.items()})
