const { serve, rank, suit } = require("./hearts");

/** @typedef {import("./hearts").View} View */

// Each game gets its own instance, so it is safe to keep state on `this`.
class MyBot {
  /** Choose three of view.legal, which is sorted from low to high. @param {View} view */
  passCards(view) {
    return view.legal.slice(-3);
  }

  /** Choose one of view.legal. @param {View} view */
  play(view) {
    const { legal, winningCard } = view;
    if (!winningCard) return legal[0];
    if (suit(legal[0]) !== suit(winningCard)) {
      view.note("cannot follow suit, so throwing my highest card");
      return legal.at(-1);
    }
    const ducks = legal.filter((card) => rank(card) < rank(winningCard));
    return ducks.at(-1) ?? legal[0];
  }
}

serve(MyBot);
