// Write a bot that plays Hearts. This is CommonJS because only `require` looks in NODE_PATH, which
// is where a ladder provides the gRPC packages. An ES module can import it all the same.
"use strict";

const { fstatSync } = require("node:fs");
const path = require("node:path");
const { Answerer } = require("./answers");
const { DECK, rank, suit, points } = require("./cards");
const { View } = require("./view");

const BY_HAND_ADDRESS = "127.0.0.1:50051";

/**
 * Answer the referee's calls until it goes away. Each game gets its own instance of the class,
 * which has `passCards(view)`, `play(view)` and, if it likes, `handEnded(view)`. Any may be async.
 *
 * Started by hand, the bot listens on `address`, which `hearts match` takes as a bot's name.
 */
function serve(Bot, address = BY_HAND_ADDRESS) {
  if (!Bot?.prototype) throw new TypeError("serve takes a class, as in serve(MyBot)");
  // Loaded here so that cards and views can be used without paying for it.
  const grpc = require("@grpc/grpc-js");
  const protocol = require("@grpc/proto-loader").loadSync(path.join(__dirname, "bot.proto"), {
    defaults: true,
    enums: String,
  });
  const answerer = new Answerer(Bot);
  const server = new grpc.Server({
    "grpc.max_receive_message_length": -1,
    "grpc.enable_channelz": 0,
  });
  server.addService(protocol["hearts.v1.BotService"], {
    Start: (call, done) => answerer.start(call.request).then((reply) => done(null, reply), done),
    Decide: (call, done) => answerer.decide(call.request).then((reply) => done(null, reply), done),
  });
  const given = process.env.HEARTS_BOT_ADDRESS;
  address = given || address;
  server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error) => {
    if (error) {
      console.error(`Cannot listen on ${address}. Is another bot already there?`);
      process.exit(1);
    }
    if (given && fstatSync(0).isFIFO()) {
      process.stdin.on("end", () => process.exit(0)).resume();
    } else {
      console.error(`Listening. Play with: hearts match ${address}`);
    }
  });
}

module.exports = { serve, View, DECK, rank, suit, points };
