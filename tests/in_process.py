"""Plays SDK bots through the referee's real tables and wire format, without processes."""

import json

import numpy as np

from hearts_referee import wire
from hearts_referee.deal import Dealer
from hearts_referee.outcome import Cause, Failure
from hearts_referee.scoresheet import Scoresheet
from hearts_referee.seating import Answers, Seating
from hearts_referee.tables import Tables
from hearts_sdk import STANDARD, Bot, parse_cards, protocol
from hearts_sdk.answers import answerer_for
from hearts_sdk.cards import card_set
from hearts_sdk.protocol import messages


class Random(Bot):
    def pass_cards(self, view):
        return view.rng.sample(view.legal, 3)

    def play(self, view):
        return view.rng.choice(view.legal)


class LocalPlayer:
    seconds_per_decision = 0.0

    def __init__(self, kind, rules):
        self._answerer, self._events = answerer_for(kind), b""
        greeting = messages.StartRequest(rules=protocol.rules_to_message(rules))
        self.wants_ended_hands = self._answerer.start(greeting).wants_ended_hands

    def decide(self, views):
        reply = self.call(wire.encode(views, "views", as_packed=True))
        failures = {index: Failure(Cause.ERROR, text) for index, text in reply.errors.items()}
        return Answers(list(reply.moves), failures, dict(reply.notes))

    def call(self, views=b""):
        request, self._events = self._events + views, b""
        return self._answerer.decide(messages.DecideRequest.FromString(request))

    def hands_ended(self, views):
        self._events += wire.encode(views, "ended_hands", as_packed=False)

    def games_ended(self, keys):
        self._events += messages.DecideRequest(ended_games=keys).SerializeToString()

    def last_output(self):
        return ""


class FixedDealer(Dealer):
    """Deals the same four hands, given as text, every time."""

    def __init__(self, *hands):
        super().__init__(b"fixed")
        object.__setattr__(self, "sets", [card_set(parse_cards(hand)) for hand in hands])

    def deal(self, boards, hand_numbers):
        return np.array([self.sets] * len(boards))


def play_outcomes(
    kinds=(Random,) * 4, boards=1, rules=STANDARD, dealer=None, seating=0, slots=None
):
    """On board 0 of seating 0, bot i sits in seat i."""
    dealer = dealer or Dealer(b"s" * 32)
    tables = Tables(rules, dealer, seating, slots or boards)
    players = [LocalPlayer(kind, rules) for kind in kinds]
    turns = Seating(
        tables, Scoresheet(tables, "abcd", dealer.secret), players, range(boards)
    ).play()
    outcomes = sorted((outcome for turn in turns for outcome in turn), key=lambda o: o.board)
    for player in players:
        player.call()
    return outcomes


def play_records(*arguments, **options):
    return [json.loads(outcome.record) for outcome in play_outcomes(*arguments, **options)]
