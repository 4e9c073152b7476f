// The steps of a hand, and where the cards are at each. The referee has applied all the rules.

const OFFSETS = { left: 1, across: 2, right: 3 };
const PLAYS = Array.from({ length: 52 }, (_, n) => `${Math.floor(n / 4) + 1}.${(n % 4) + 1}`);

/** The steps' names, as links hold them. "5.2" is just after the second card of trick 5. */
function stepsOf(hand) {
  return ["deal", ...(hand.passes.length ? ["pass", "passed"] : []), ...PLAYS, "end"];
}

/** Stepping by trick stops only where a trick is whole. */
const isRest = (step) => !/\.[123]$/.test(step);
const receiverOf = (hand, seat) => (seat + OFFSETS[hand.direction]) % 4;

function positionAt(game, number, step) {
  const hand = game.hands[number - 1];
  const ended = step === "end";
  const count = ended ? 52 : PLAYS.indexOf(step) + 1;
  const moves = hand.tricks.flatMap((trick) => trick.plays);
  const trickNumber = ended ? 0 : Math.ceil(count / 4);
  const trick = hand.tricks[trickNumber - 1];
  const exchanged = step !== "deal" && step !== "pass";
  const before = game.hands[number - 2]?.scores ?? [0, 0, 0, 0];
  const scoring = split(game.scoring_cards);
  const cardsOf = (tricks) => tricks.flatMap((each) => each.plays.map((move) => move.cards));
  const playOrder = cardsOf(hand.tricks);
  const played = playOrder.slice(0, count);

  const seats = SEATS.map((seat) => {
    const held = split((exchanged ? hand.held : hand.dealt)[seat]);
    const taken = hand.tricks.slice(0, count >> 2).filter((each) => each.taker === seat);
    const fault = game.faults.find((each) => each.seat === seat);
    const made = [...(step === "deal" ? [] : hand.passes), ...moves.slice(0, count)];
    return {
      holding: sorted(held.filter((card) => !played.includes(card))),
      gathered: cardsOf(taken.filter((each) => each !== trick)),
      scoring: sorted(cardsOf(taken).filter((card) => scoring.includes(card))),
      points: ended ? hand.points[seat] : taken.reduce((sum, each) => sum + each.points, 0),
      score: (ended ? hand.scores : before)[seat],
      faulted:
        Boolean(fault?.hand && fault.hand < number) ||
        made.some((move) => move.seat === seat && move.substitute),
    };
  });

  return {
    game,
    number,
    hand,
    step,
    ended,
    seats,
    trick,
    trickNumber,
    playOrder,
    over: ended && number === game.hands.length,
    onTable: trick ? moves.slice(trickNumber * 4 - 4, count) : [],
    taker: trick && count % 4 === 0 ? trick.taker : null,
    next: exchanged || !hand.passes.length ? moves[count] : undefined,
    passing: step === "pass" || step === "passed" ? hand.passes.flatMap((m) => split(m.cards)) : [],
  };
}

/** The step that shows a fault's decision being made. */
function stepOfFault(game, fault) {
  if (!fault.trick) return "pass";
  const { plays } = game.hands[fault.hand - 1].tricks[fault.trick - 1];
  return `${fault.trick}.${plays.findIndex((move) => move.seat === fault.seat) + 1}`;
}
