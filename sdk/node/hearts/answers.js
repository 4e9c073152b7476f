// Turns an author's bot into answers to the protocol's calls.
"use strict";

const { inspect } = require("node:util");
const { View } = require("./view");

// So that a full batch of errors still fits in a reply.
const MOST_ERROR_BYTES = 1500;

class Answerer {
  #Bot;
  #terms;
  #bots = new Map();
  // handEnded has no decision of its own, so its failure goes to that game's next one.
  #failures = new Map();

  constructor(Bot) {
    this.#Bot = Bot;
  }

  async start(request) {
    // A bot started by hand outlives a seating, and game keys are used again.
    this.#bots.clear();
    this.#failures.clear();
    const allowance = request.timeControl?.allowanceSeconds ?? Infinity;
    this.#terms = { rules: request.rules, allowance, bank: 0 };
    return { protocolVersion: 1, wantsEndedHands: "handEnded" in this.#Bot.prototype };
  }

  async decide(request) {
    this.#terms.bank = request.bankSeconds;
    for (const message of request.endedHands) {
      try {
        await this.#bot(message.game).handEnded(new View(message, this.#terms));
      } catch (error) {
        this.#failures.set(message.game, report(error));
      }
    }
    for (const game of request.endedGames) {
      this.#bots.delete(game);
      this.#failures.delete(game);
    }
    const reply = { moves: [], errors: {}, notes: {} };
    for (const [index, message] of request.views.entries()) {
      const view = new View(message, this.#terms);
      reply.moves.push("");
      if (this.#failures.has(view.game)) {
        reply.errors[index] = this.#failures.get(view.game);
        this.#failures.delete(view.game);
        continue;
      }
      try {
        const bot = this.#bot(view.game);
        const move = view.isPassing ? bot.passCards(view) : bot.play(view);
        reply.moves[index] = spell(move?.then ? await move : move);
        if (view.noted) reply.notes[index] = sendable(view.noted);
      } catch (error) {
        reply.errors[index] = report(error);
      }
    }
    return reply;
  }

  #bot(game) {
    if (!this.#bots.has(game)) this.#bots.set(game, new this.#Bot());
    return this.#bots.get(game);
  }
}

function spell(move) {
  const cards = [move].flat();
  if (cards.some((card) => typeof card !== "string")) {
    throw new TypeError(
      `a bot returns one card to play, or three to pass, and this one returned ${inspect(move)}`,
    );
  }
  return sendable(cards.join(" "), 80);
}

/** Print an error, and return the author's part of its trace. The referee quotes the last line. */
function report(error) {
  console.error(error);
  const lines = (error instanceof Error ? String(error.stack) : inspect(error)).split("\n");
  const isFrame = (line) => /^\s+at /.test(line);
  const frames = lines.filter(isFrame);
  const ours = frames.findIndex((frame) => frame.includes(__filename));
  const trace = frames.slice(0, ours < 0 ? undefined : ours).join("\n");
  const message = lines.filter((line) => !isFrame(line)).join(" ");
  return `${sendable(trace, MOST_ERROR_BYTES - 300)}\n${sendable(message, 300)}`;
}

/** Protobuf refuses lone surrogates, which would fail the whole reply. */
function sendable(text, mostBytes) {
  return Buffer.from(text).toString("utf8", 0, mostBytes);
}

module.exports = { Answerer };
