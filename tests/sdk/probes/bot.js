// Tells in a note all that it sees of a view. See test_layers.py.
const { serve, points } = require("./hearts");

function explode(view) {
  if (view.seed === 13) throw new RangeError("unlucky\nseed");
}

class Probe {
  asked = 0;
  ended = 0;

  passCards(view) {
    this.look(view);
    return view.legal.slice(0, 3);
  }

  async play(view) {
    this.look(view);
    return view.legal.at(-1);
  }

  handEnded(view) {
    explode(view);
    this.ended++;
  }

  look(view) {
    explode(view);
    const cards = (list) => list.join("");
    const voids = [0, 1, 2, 3].flatMap((seat) => [..."CDHS"].map((s) => +view.isVoid(seat, s)));
    const left = view.unseen.reduce((sum, card) => sum + points(card), 0);
    const parts = [
      [++this.asked, this.ended, view.seat, view.handNumber, view.direction.slice(10)].join(),
      [view.rules.jackOfDiamonds, view.allowance * 1000, view.bank * 1000].join(),
      ...[view.hand, view.trick, view.passed, view.received].map(cards),
      view.winningCard ?? "",
      [view.unseen.length, left, voids.join(""), ...view.points, ...view.scores].join(),
      Math.floor(view.random() * 1e6),
    ];
    view.note(view.seed === 14 ? "♠\ud800".repeat(5000) : parts.join("|"));
    if (view.seed === 15) console.log("printed by the bot");
  }
}

serve(Probe);
