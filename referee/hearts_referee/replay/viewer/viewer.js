// The page's state, which the address always spells out, and the controls that change it.

const { games, start } = JSON.parse(byId("data").textContent);
const narrow = matchMedia("(max-width: 640px)");
const tables = new Map(games.map((game) => [game, new Table()]));
const boxes = new Map(
  games.map((game) => {
    const parts = { title: make("h2"), moment: make("div.caption") };
    return [
      game,
      { ...parts, element: make("article", parts.title, tables.get(game).element, parts.moment) },
    ];
  }),
);
let state = {};
let autoplay = null;
let addressTimer = null;

const currentGame = () => games.find((game) => game.game === state.game);
const shownGames = () => (state.beside ? games : [currentGame()]);
const handCount = () => Math.max(...shownGames().map((game) => game.hands.length));
// Every seating of a board passes the same way in a hand, so all have the same steps.
const stepsAt = (hand) => stepsOf(games.find((game) => game.hands[hand - 1]).hands[hand - 1]);

/** Change the state. Anything impossible, as in a mistyped link, gives the nearest thing to it. */
function go(changes) {
  state = { ...state, ...changes };
  state.game = (
    games.find((game) => game.game === Number(state.game)) ??
    games.find((game) => game.game === start.game)
  ).game;
  state.beside = Boolean(state.beside) && games.length > 1;
  state.hand = Math.min(Math.max(Math.trunc(state.hand) || 1, 1), handCount());
  if (!stepsAt(state.hand).includes(state.at)) state.at = "deal";
  state.seat = SEATS.find((seat) => `${seat}` === `${state.seat}`) ?? null;
  draw();
  // Browsers refuse a page that rewrites its address many times a second.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, 150);
}

function writeAddress() {
  const parts = Object.entries({ ...state, beside: state.beside ? 1 : null });
  history.replaceState(
    null,
    "",
    `#${new URLSearchParams(parts.filter(([, value]) => value !== null))}`,
  );
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const keys = ["game", "hand", "at", "seat", "beside"];
  const linked = keys.some((key) => given.has(key));
  go(Object.fromEntries(keys.map((key) => [key, linked ? given.get(key) : start[key]])));
}

/** Move by cards or by tricks, on into the next hand. Returns whether there was anywhere to go. */
function step(by, stopsAt = () => true) {
  const steps = stepsAt(state.hand);
  const here = steps.indexOf(state.at);
  const at = (by > 0 ? steps.slice(here + 1) : steps.slice(0, here).reverse()).find(stopsAt);
  const hand = state.hand + by;
  if (at) go({ at });
  else if (hand >= 1 && hand <= handCount()) go({ hand, at: by > 0 ? "deal" : "end" });
  else return false;
  return true;
}

function setAutoplay(on) {
  clearTimeout(autoplay);
  const pause = state.at === "end" ? 2500 : isRest(state.at) ? 1300 : 550;
  autoplay = on ? setTimeout(() => setAutoplay(step(1)), pause) : null;
  byId("auto").setAttribute("aria-label", on ? "Pause" : "Play");
  byId("auto")
    .querySelector("use")
    .setAttribute("href", on ? "#pause" : "#run");
}

function positionOf(game) {
  const finished = state.hand > game.hands.length;
  return finished
    ? positionAt(game, game.hands.length, "end")
    : positionAt(game, state.hand, state.at);
}

function draw() {
  const game = currentGame();
  const position = positionOf(game);
  document.body.classList.toggle("beside", state.beside);
  for (const each of games) {
    const box = boxes.get(each);
    box.element.hidden = !shownGames().includes(each);
    if (box.element.hidden) continue;
    const shown = positionOf(each);
    tables.get(each).show(shown, state.seat, state.beside || narrow.matches ? "tall" : "wide");
    fill(
      box.title,
      button("jump", () => go({ game: each.game, beside: false }), `Game ${each.game}`),
      make("span", resultOf(each)),
    );
    fill(box.moment, state.beside && momentPanel(shown, state.seat));
  }
  byId("title").textContent = state.beside ? `Board ${game.board}` : `Game ${game.game}`;
  byId("subtitle").textContent = [
    state.beside ? `${games.length} seatings` : `Board ${game.board}`,
    `Rules: ${game.rules}`,
    !game.deals_checked && "Deals not checked: the record holds no secret",
  ]
    .filter(Boolean)
    .join(" · ");
  fill(byId("moment"), momentPanel(position, state.seat));
  fill(byId("faults"), faultsPanel(game, state.seat, jump));
  fill(byId("scores"), scoresPanel(position, jump));
  drawControls(game);
}

function drawControls(game) {
  const steps = stepsAt(state.hand);
  const longest = positionOf(shownGames().find((each) => each.hands[state.hand - 1]));
  const whose = (seat) =>
    state.beside ? `Seat ${seat}'s view` : `Seat ${seat}: ${game.seats[seat]}`;
  offer(
    "game",
    state.game,
    games.map((each) => [each.game, `Game ${each.game}`]),
  );
  offer("seat", state.seat ?? "", [["", "All hands"], ...SEATS.map((seat) => [seat, whose(seat)])]);
  offer(
    "hand",
    state.hand,
    Array.from({ length: handCount() }, (_, n) => [n + 1, `Hand ${n + 1}`]),
  );
  byId("game").hidden = games.length === 1 || state.beside;
  byId("beside").hidden = games.length === 1;
  byId("beside").setAttribute("aria-pressed", state.beside);
  byId("link").textContent = "Copy link";
  const slider = Object.assign(byId("slider"), {
    max: steps.length - 1,
    value: steps.indexOf(state.at),
  });
  slider.setAttribute("aria-valuetext", headlineOf(longest).join(", "));
  setVariables(slider, { along: slider.value / slider.max });
  fill(byId("marks"), timelineMarks(longest, !state.beside, jump));
}

/** Options are replaced only if they differ, so that an open list survives autoplay. */
function offer(id, value, choices) {
  const select = byId(id);
  if (select.textContent !== choices.map(([, text]) => text).join("")) {
    fill(
      select,
      choices.map(([key, text]) => new Option(text, key)),
    );
  }
  select.value = value;
}

function jump(changes) {
  setAutoplay(false);
  go(changes);
}

const stepping =
  (...how) =>
  () => {
    setAutoplay(false);
    step(...how);
  };

async function copyLink() {
  writeAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    byId("link").textContent = "Copied";
  } catch {
    prompt("A link to this position:", location.href); // there is no clipboard over plain HTTP
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

const CLICKS = {
  "card-back": stepping(-1),
  "card-on": stepping(1),
  "trick-back": stepping(-1, isRest),
  "trick-on": stepping(1, isRest),
  auto: () => setAutoplay(!autoplay && step(1)),
  beside: () => go({ beside: !state.beside }),
  link: copyLink,
  theme: switchTheme,
};
const KEYS = {
  arrowleft: CLICKS["card-back"],
  arrowright: CLICKS["card-on"],
  arrowup: CLICKS["trick-back"],
  arrowdown: CLICKS["trick-on"],
  " ": CLICKS.auto,
  b: CLICKS.beside,
  home: () => jump({ at: "deal" }),
  end: () => jump({ at: "end" }),
  p: () => jump({ hand: state.hand - 1, at: "deal" }),
  n: () => state.hand < handCount() && jump({ hand: state.hand + 1, at: "deal" }),
  v: () => go({ seat: (state.seat ?? -1) + 1 }),
};

for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);
byId("game").addEventListener("change", ({ target }) => go({ game: target.value }));
byId("seat").addEventListener("change", ({ target }) => go({ seat: target.value }));
byId("hand").addEventListener("change", ({ target }) => jump({ hand: target.value, at: "deal" }));
byId("slider").addEventListener("input", ({ target }) =>
  jump({ at: stepsAt(state.hand)[target.value] }),
);

// A control that was clicked gives the keys back. One reached by Tab keeps its own.
let byPointer = false;
addEventListener("pointerdown", () => (byPointer = true));
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (key === "tab") byPointer = false;
  const claimed = !byPointer && event.target.matches(key === " " ? "select, button" : "select");
  if (!Object.hasOwn(KEYS, key) || claimed || event.altKey || event.ctrlKey || event.metaKey)
    return;
  event.preventDefault();
  KEYS[key]();
});
addEventListener("hashchange", readAddress);
narrow.addEventListener("change", draw);

fill(
  byId("tables"),
  [...boxes.values()].map((box) => box.element),
);
readAddress();
