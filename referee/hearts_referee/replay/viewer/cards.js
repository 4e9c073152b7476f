// Cards, and the one way that anything gets into the page: as elements and text, never as markup.
"use strict";

const SEATS = [0, 1, 2, 3];
const RANKS = "23456789TJQKA";
const SUITS = "CDSH"; // as a player holds them
const SUIT_NAMES = { C: "clubs", D: "diamonds", S: "spades", H: "hearts" };
const RANK_NAMES = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };
const DECK = [...SUITS].flatMap((suit) => [...RANKS].map((rank) => rank + suit));

const byId = (id) => document.getElementById(id);
const split = (text) => (text ? text.split(" ") : []);
const sorted = (cards) => DECK.filter((card) => cards.includes(card));
const rankOf = (card) => card[0].replace("T", "10");
const cardName = (card) => `${RANK_NAMES[card[0]] ?? card[0]} of ${SUIT_NAMES[card[1]]}`;
const signed = (number) => (number < 0 ? `−${-number}` : `+${number}`);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** An element such as "p.note". Children that are false, null or "" are left out. */
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child || child === 0));
  return element;
}

function icon(name, kind = "pip") {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  svg.classList.add(kind);
  svg.appendChild(document.createElementNS(space, "use")).setAttribute("href", `#${name}`);
  return svg;
}

function labelled(element, label) {
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", label);
  return element;
}

/** A card within a line of text. */
function chip(card) {
  return labelled(make(`span.chip.${card[1]}`, rankOf(card), icon(card[1])), cardName(card));
}

/** A card on the table. */
function playingCard(card) {
  const element = make(
    `div.card.${card[1]}`,
    make("span.rank", rankOf(card)),
    icon(card[1], "corner"),
    "JQK".includes(card[0]) && icon("crown", "crown"),
    icon(card[1], "large"),
  );
  element.dataset.card = card;
  return element;
}

function setVariables(element, values) {
  for (const [name, value] of Object.entries(values)) element.style.setProperty(`--${name}`, value);
}
