// A card is its name, as in "QS": a rank (2-9, T, J, Q, K, A) and then a suit (C, D, H, S).
"use strict";

const RANKS = "23456789TJQKA";

/** All 52 cards, sorted by rank and then suit. */
const DECK = Object.freeze([...RANKS].flatMap((rank) => [..."CDHS"].map((suit) => rank + suit)));

/** 2 to 14, ace high. @param {string} card */
const rank = (card) => RANKS.indexOf(card[0]) + 2;

/** "C", "D", "H" or "S". @param {string} card */
const suit = (card) => card[1];

/** 1 for a heart, 13 for the queen of spades, otherwise 0. @param {string} card */
const points = (card) => (card === "QS" ? 13 : Number(suit(card) === "H"));

module.exports = { DECK, rank, suit, points };
