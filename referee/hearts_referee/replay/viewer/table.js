// The card table. Each card is one element for good, so moving it makes it glide.

// In hundredths of the table's width. Sides run clockwise from the bottom.
const SHAPES = {
  wide: {
    height: 70,
    card: 7.6,
    step: 3.6,
    rowStep: 6.8,
    perRow: 7,
    sideScale: 1,
    hands: [
      [50, 55.4],
      [18, 38],
      [50, 14.6],
      [82, 38],
    ],
    plates: [
      [50, 65],
      [18, 25],
      [50, 5],
      [82, 25],
    ],
    trick: [
      [0, 5.9],
      [-9, 0],
      [0, -5.9],
      [9, 0],
    ],
  },
  tall: {
    height: 126,
    card: 13,
    step: 6.3,
    rowStep: 9.6,
    perRow: 5,
    sideScale: 0.8,
    hands: [
      [50, 103],
      [18.4, 69],
      [50, 22.6],
      [81.6, 69],
    ],
    plates: [
      [50, 119.2],
      [20, 42],
      [50, 6.8],
      [80, 42],
    ],
    trick: [
      [0, 18.6],
      [-7.2, 0],
      [0, -18.6],
      [7.2, 0],
    ],
  },
};
const INWARD = [-1, -1, 1, -1];

class Table {
  constructor() {
    this.cards = new Map(DECK.map((card) => [card, playingCard(card)]));
    this.plates = SEATS.map(() => make("div.plate"));
    this.middle = make("div.middle");
    this.element = make("div.table", make("div.felt"), this.middle, this.plates, [
      ...this.cards.values(),
    ]);
  }

  /** `viewer` is the seat whose view this is, or null to show every hand. */
  show(position, viewer, shapeName) {
    this.shape = SHAPES[shapeName];
    this.element.dataset.shape = shapeName;
    setVariables(this.element, { height: this.shape.height, card: this.shape.card });
    const sideOf = (seat) => (seat - (viewer ?? 0) + 4) % 4;
    for (const seat of SEATS) {
      this.showPlate(position, seat, sideOf(seat));
      this.showHand(position, seat, sideOf(seat), viewer === null || viewer === seat);
      const [x, y] = this.shape.plates[sideOf(seat)];
      for (const card of position.seats[seat].gathered) {
        this.put(card, { x, y, scale: 0.3 }, ["gone"]);
      }
      if (position.ended) this.fan(position.seats[seat].scoring, sideOf(seat), () => []);
    }
    position.onTable.forEach((move, index) => {
      const [x, y] = this.shape.trick[sideOf(move.seat)];
      const turn = (DECK.indexOf(move.cards) % 5) - 2; // as if put down by hand
      const place = { x: 50 + x, y: this.shape.height / 2 + y, turn, z: 40 + index };
      this.put(move.cards, place, ["played", move.seat === position.taker && "marked"]);
    });
    fill(this.middle, middleOf(position));
  }

  showHand(position, seat, side, open) {
    const { holding } = position.seats[seat];
    const choosing = open && position.trick && position.next?.seat === seat;
    const legal = choosing ? split(position.next.legal) : null;
    // Face down, the place that a card leaves in a sorted hand would tell of the others.
    const cards = open ? holding : position.playOrder.filter((card) => holding.includes(card));
    this.fan(cards, side, (card) => [
      !open && "down",
      open && position.passing.includes(card) && "marked",
      legal && !legal.includes(card) && "barred",
    ]);
  }

  /** One row at the top and bottom. At the sides, as many as keep the cards upright and legible. */
  fan(cards, side, looksOf) {
    const { hands, step, rowStep, perRow, sideScale, card: width } = this.shape;
    const rows = side % 2 ? Math.ceil(cards.length / perRow) : 1;
    const columns = Math.ceil(cards.length / rows);
    const gaps = rows * columns - cards.length; // left at the start of the top row
    const scale = side % 2 ? sideScale : 1;
    cards.forEach((card, index) => {
      const [down, along] = [Math.floor((index + gaps) / columns), (index + gaps) % columns];
      const looks = [...looksOf(card), index < cards.length - 1 && "covered"];
      const lift = looks.includes("marked") ? INWARD[side] * width * (side % 2 ? 0.08 : 0.2) : 0;
      const x = hands[side][0] + (along - (columns - 1) / 2) * step * scale;
      const y = hands[side][1] + (down - (rows - 1) / 2) * rowStep + lift;
      this.put(card, { x, y, scale, z: 1 + index }, looks);
    });
  }

  put(card, { x, y, scale = 1, turn = 0, z = 0 }, looks) {
    const element = this.cards.get(card);
    element.className = ["card", card[1], ...looks.filter(Boolean)].join(" ");
    setVariables(element, { x, y, scale, turn, z });
    labelled(element, looks.includes("down") ? "a card, face down" : cardName(card));
    element.setAttribute("aria-hidden", looks.includes("gone"));
  }

  showPlate(position, seat, side) {
    const { score, points, scoring, faulted } = position.seats[seat];
    const hearts = scoring.filter((card) => card[1] === "H").length;
    const plate = this.plates[seat];
    const [x, y] = this.shape.plates[side];
    setVariables(plate, { x, y });
    plate.dataset.side = side;
    plate.title = `Seat ${seat}: ${position.game.seats[seat]}`;
    plate.classList.toggle("to-play", position.next?.seat === seat);
    fill(
      plate,
      make(
        "span.who",
        seatBadge(seat),
        nameOf(position.game, seat),
        faulted && labelled(make("span.alert", "!"), "has faulted"),
      ),
      make(
        "span.tally",
        make("b.score", score),
        (points !== 0 || position.ended) &&
          make("span.gain", position.ended ? `(${signed(points)})` : signed(points)),
        !position.ended && hearts > 0 && make("span.taken", icon("H"), hearts),
        !position.ended && scoring.filter((card) => card[1] !== "H").map(chip),
      ),
    );
  }
}

const seatBadge = (seat) => labelled(make("span.badge", seat), `seat ${seat}`);

function middleOf({ game, hand, number, step, ended, over, onTable }) {
  if (onTable.length) return [];
  let caption = hand.passes.length ? `Pass ${hand.direction}` : "No pass";
  if (step === "passed") caption = `Passed ${hand.direction}`;
  if (ended) caption = hand.shooter === null ? "Cards taken" : "Moon shot";
  if (over) return [make("b", "Game over"), make("span", resultOf(game))];
  return [make("b", `Hand ${number}`), make("span", caption)];
}

function resultOf({ winners, seats }) {
  const names = winners.map((seat) => seats[seat]);
  if (!names.length) return "No winner";
  return names.length > 1 ? `${names.join(" and ")} draw` : `${names[0]} wins`;
}
