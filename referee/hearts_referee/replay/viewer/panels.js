// What is written beside the table: the moment, the faults, the scoresheet and the timeline.

const nameOf = (game, seat) => make("bdi.name", game.seats[seat]);
const placeOf = (game, seat) => ["1st", "2nd", "3rd", "4th"][game.places[seat] - 1];

function button(kind, action, ...children) {
  const element = make(`button.${kind}`, ...children);
  element.addEventListener("click", action);
  return element;
}

/** A seat's view holds nothing that the seat could not know: no other's options or notes. */
function moveRow(position, move, viewer, cards, remark) {
  const own = viewer === null || viewer === move.seat;
  const others = sorted(split(move.legal).filter((card) => card !== move.cards));
  const options = others.length ? ["or ", ...others.map(chip)] : ["forced"];
  return make(
    "li",
    make(
      "div.line",
      seatBadge(move.seat),
      nameOf(position.game, move.seat),
      remark && make("span.remark", remark),
      move.substitute && make("span.remark", "substitute"),
      make("span.cards", cards),
    ),
    own && position.trick && make("p.options", options),
    move.fault &&
      make("p.fault", make("b", "Fault: "), own ? move.fault : "a substitute takes over"),
    own && move.note && make("p.note", make("bdi", move.note)),
  );
}

function movesOf(position, viewer) {
  const { hand, game } = position;
  if (position.trick) {
    return position.onTable.map((move) => moveRow(position, move, viewer, chip(move.cards)));
  }
  const row = (seat, remark, figure) =>
    make(
      "li",
      make(
        "div.line",
        seatBadge(seat),
        nameOf(game, seat),
        make("span.remark", remark),
        make("b.cards", figure),
      ),
    );
  if (position.over) {
    const ranked = [...SEATS].sort((a, b) => game.places[a] - game.places[b]);
    const why = (seat) => (position.seats[seat].faulted ? ", for a fault" : "");
    return ranked.map((seat) => row(seat, placeOf(game, seat) + why(seat), hand.scores[seat]));
  }
  if (position.ended) return SEATS.map((seat) => row(seat, "scores", signed(hand.points[seat])));
  if (position.step === "deal")
    return SEATS.map((seat) => row(seat, "starts on", position.seats[seat].score));
  return hand.passes.map((move) => {
    const to = receiverOf(hand, move.seat);
    const seen =
      [null, move.seat].includes(viewer) || (viewer === to && position.step === "passed");
    const cards = seen ? sorted(split(move.cards)).map(chip) : make("span.remark", "3 cards");
    return moveRow(position, move, viewer, cards, `to seat ${to}`);
  });
}

function headlineOf({ game, hand, number, step, trick, trickNumber, taker, next, ended, over }) {
  const name = (seat) => game.seats[seat];
  const moon = hand.shooter === null ? "" : `${name(hand.shooter)} shoots the moon`;
  if (over) return ["Game over", resultOf(game)];
  if (ended) return [`Hand ${number} scored`, moon];
  if (taker !== null) {
    const cost = trick.points ? counted(trick.points, "point") : "it";
    return [`Trick ${trickNumber}`, `${name(taker)} takes ${cost}`];
  }
  if (trick) return [`Trick ${trickNumber}`, `${name(next.seat)} to play`];
  const coming = next ? `${name(next.seat)} to lead` : `three cards go ${hand.direction}`;
  return [step === "deal" ? "The deal" : "The pass", coming];
}

function momentPanel(position, viewer) {
  const [title, remark] = headlineOf(position);
  return [make("h2", title, make("span", remark)), make("ol.moves", movesOf(position, viewer))];
}

function faultsPanel(game, viewer, go) {
  if (!game.faults.length) return [];
  return [
    make("h2", "Faults"),
    ...game.faults.map((fault) => {
      const moment = fault.trick ? `trick ${fault.trick}` : "the pass";
      const what = [null, fault.seat].includes(viewer) ? fault.message : "was replaced";
      const jump = () => go({ hand: fault.hand, at: stepOfFault(game, fault) });
      return make(
        "p.fault",
        make("b", nameOf(game, fault.seat)),
        ` ${what}. `,
        fault.hand && button("jump", jump, `Hand ${fault.hand}, ${moment}`),
      );
    }),
  ];
}

function scoresPanel({ game, number }, go) {
  const heading = (seat) => {
    const cell = make("th", seatBadge(seat), nameOf(game, seat));
    cell.title = game.seats[seat];
    return cell;
  };
  const rows = game.hands.map((hand, index) => {
    const cells = SEATS.map((seat) =>
      make(
        "td",
        hand.scores[seat],
        make(
          "small",
          hand.shooter === seat ? "moon" : hand.points[seat] !== 0 && signed(hand.points[seat]),
        ),
      ),
    );
    const row = make("tr", make("th", index + 1), cells);
    row.addEventListener("click", () => go({ hand: index + 1, at: "deal" }));
    if (index + 1 === number) row.setAttribute("aria-current", "true");
    return row;
  });
  const places = SEATS.map((seat) =>
    make(
      game.winners.includes(seat) ? "td.winner" : "td",
      make("span", placeOf(game, seat)),
      game.faults.some((fault) => fault.seat === seat) && [
        " ",
        labelled(make("span.alert", "!"), "for a fault"),
      ],
    ),
  );
  return [
    make(
      "table",
      make("thead", make("tr", make("th", "Hand"), SEATS.map(heading))),
      make("tbody", rows),
      make("tfoot", make("tr", make("th", "Place"), places)),
    ),
  ];
}

/** Under the slider: each trick's number, and what it cost or whether a bot faulted in it. */
function timelineMarks({ hand, trickNumber }, annotated, go) {
  const steps = stepsOf(hand);
  const mark = (step, label, moves, points) => {
    const element = make(
      "span.mark",
      make("span", label),
      annotated &&
        (moves.some((move) => move.fault)
          ? make("span.alert", "!")
          : points > 0 && make("b", points)),
    );
    setVariables(element, { along: steps.indexOf(step) / (steps.length - 1) });
    element.classList.toggle("current", label === trickNumber);
    element.addEventListener("click", () => go({ at: step }));
    return element;
  };
  return [
    hand.passes.length > 0 && mark("pass", "pass", hand.passes, 0),
    ...hand.tricks.map((trick, index) =>
      mark(`${index + 1}.4`, index + 1, trick.plays, trick.points),
    ),
  ];
}
