"use strict";

const { DECK, rank, suit } = require("./cards");

const MOST_NOTE_CHARACTERS = 200;

/** @returns {string[]} */
const split = (text) => (text ? text.split(" ") : []);

/** All that a seat knows when it must decide. bot.proto describes each field in full. */
class View {
  #message;
  #state;
  /** What was last given to `note`. */
  noted = "";

  constructor(message, { rules, allowance, bank }) {
    this.#message = message;
    this.#state = message.seed;
    /** The rules in force, as in `rules.jackOfDiamonds`. */
    this.rules = rules;
    /** @type {number} The seconds allowed for each decision; Infinity if there is no clock. */
    this.allowance = allowance;
    /** @type {number} Spare seconds, shared with the other games that this process is playing. */
    this.bank = bank;
    /** @type {number} Tells this game from the others that this process is playing. */
    this.game = message.game;
    /** @type {number} The seed of `random`, for those who use another generator. */
    this.seed = message.seed;
    /** @type {number} Your seat, 0 to 3. The seat after yours is on your left. */
    this.seat = message.seat;
    /** @type {number} 1 in the first hand of a game. */
    this.handNumber = message.handNumber;
    /** @type {"DIRECTION_LEFT" | "DIRECTION_ACROSS" | "DIRECTION_RIGHT" | "DIRECTION_NONE"} */
    this.direction = message.direction;
    /** Your cards, sorted by rank and then suit. */
    this.hand = split(message.hand);
    /** The cards that you may play or, when passing, may pass, sorted as `hand` is. */
    this.legal = split(message.legal);
    /** Every card played in this hand, in order. */
    this.plays = split(message.plays);
    /** @type {number[]} The seat that played each card of `plays`. */
    this.playedBy = message.playedBy;
    /** The cards that you passed; none before the pass or in a hand without one. */
    this.passed = split(message.passed);
    /** The cards that were passed to you. */
    this.received = split(message.received);
    /** @type {number[]} By seat, the points taken in this hand; once ended, what it scored. */
    this.points = message.points;
    /** @type {number[]} By seat, the total of this game's ended hands. */
    this.scores = message.scores;
  }

  get isPassing() {
    return this.#message.phase === "PHASE_PASS";
  }

  /** The cards of the current trick, in order; none if you are leading. */
  get trick() {
    return this.plays.slice(this.plays.length - (this.plays.length % 4));
  }

  /** The card that is taking the current trick so far, or undefined if you are leading. */
  get winningCard() {
    const trick = this.trick;
    const beats = (card, best) => suit(card) === suit(best) && rank(card) > rank(best);
    return trick.reduce((best, card) => (beats(card, best) ? card : best), trick[0]);
  }

  /** The cards that the other three still hold, sorted. Any that you passed are among them. */
  get unseen() {
    const seen = new Set([...this.hand, ...this.plays]);
    return DECK.filter((card) => !seen.has(card));
  }

  /** Whether a seat has failed to follow a suit in this hand. */
  isVoid(seat, led) {
    return this.plays.some(
      (card, at) =>
        this.playedBy[at] === seat && suit(this.plays[at - (at % 4)]) === led && suit(card) !== led,
    );
  }

  /** Use this in place of Math.random, and a match's seed repeats your games exactly. */
  random() {
    // A counter through MurmurHash3's finaliser, since JavaScript has no seeded generator.
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  /** Attach a short remark to this decision. It goes into the record, and not to others. */
  note(text) {
    this.noted = [...String(text)].slice(0, MOST_NOTE_CHARACTERS).join("");
  }
}

module.exports = { View };
