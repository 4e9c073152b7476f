// Turns an author's bot into answers to the protocol's calls.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <unordered_map>

#include "bot.pb.h"
#include "hearts.hpp"
#include "trace.hpp"

namespace hearts {

inline Cards split(const std::string& text) {
  Cards cards((text.size() + 1) / 3);
  for (std::size_t at = 0; at < cards.size(); at++) {
    const char name[] = {text[at * 3], text[at * 3 + 1], 0};
    cards[at] = name;
  }
  return cards;
}

inline Rules read_rules(const v1::Rules& message) {
  Rules rules;
  rules.end_score = message.end_score();
  rules.max_hands = message.max_hands();
  rules.ties = Ties(message.ties());
  for (int direction : message.passing()) rules.passing.push_back(Direction(direction));
  rules.unpassable = split(message.unpassable());
  rules.any_club_opens = message.any_club_opens();
  rules.points_on_first_trick = message.points_on_first_trick();
  rules.must_break_hearts = message.must_break_hearts();
  rules.queen_breaks_hearts = message.queen_breaks_hearts();
  rules.hearts_instead_of_queen = message.hearts_instead_of_queen();
  rules.may_lead_queen = message.may_lead_queen();
  rules.queen_forced = QueenForced(message.queen_forced());
  rules.moon = Moon(message.moon());
  rules.jack_of_diamonds = message.jack_of_diamonds();
  rules.no_tricks = message.no_tricks();
  return rules;
}

// `view` comes with the rules and the clock filled in.
inline View read_view(const v1::View& message, View view) {
  view.game = message.game();
  view.rng.state = view.seed = message.seed();
  view.seat = message.seat();
  view.hand_number = message.hand_number();
  view.direction = Direction(message.direction());
  view.is_passing = message.phase() == v1::PHASE_PASS;
  view.hand = split(message.hand());
  view.legal = split(message.legal());
  view.plays = split(message.plays());
  view.played_by.assign(message.played_by().begin(), message.played_by().end());
  view.passed = split(message.passed());
  view.received = split(message.received());
  std::copy_n(message.points().begin(), std::min(message.points_size(), 4), view.points.begin());
  std::copy_n(message.scores().begin(), std::min(message.scores_size(), 4), view.scores.begin());
  return view;
}

// Cuts text short and mends its UTF-8, as one bad byte would fail the whole reply.
inline std::string sendable(const std::string& text, std::size_t most_characters) {
  std::string mended;
  for (std::size_t at = 0; at < text.size() && most_characters--;) {
    auto byte = [&](std::size_t index) -> unsigned char { return text[index]; };
    unsigned lead = byte(at), second = byte(at + 1);
    std::size_t size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    // The ranges of table 3-7 in the Unicode standard.
    bool valid = size == 1 || (lead >= 0xC2 && lead <= 0xF4 && at + size <= text.size() &&
                               second >= (lead == 0xE0 ? 0xA0u : lead == 0xF0 ? 0x90u : 0x80u) &&
                               second <= (lead == 0xED ? 0x9Fu : lead == 0xF4 ? 0x8Fu : 0xBFu));
    for (std::size_t next = 2; valid && next < size; next++) valid = byte(at + next) >> 6 == 2;
    mended += valid ? text.substr(at, size) : "?";
    at += valid ? size : 1;
  }
  return mended;
}

// Runs the author's code. Prints and returns the trace of an exception, with the reason last, as
// that is the line that the referee quotes.
template <class Work>
std::string attempt(Work work) {
  std::string reason;
  try {
    work();
    return "";
  } catch (const std::exception& error) {
    reason = thrown_type() + ": " + error.what();
  } catch (...) {
    reason = "an exception of type " + thrown_type();
  }
  std::replace(reason.begin(), reason.end(), '\n', ' ');
  std::string failure = sendable(thrown_from(), 1200) + sendable(reason, 300);
  std::fprintf(stderr, "%s\n", failure.c_str());
  return failure;
}

class Answerer {
 public:
  Answerer(Bot* (*new_bot)(), bool wants_ended_hands)
      : new_bot_(new_bot), wants_ended_hands_(wants_ended_hands) {}

  v1::StartResponse answer(const v1::StartRequest& request) {
    games_.clear();  // a bot started by hand outlives a seating, and game keys are used again
    rules_ = read_rules(request.rules());
    terms_.rules = &rules_;
    terms_.allowance =
        request.has_time_control() ? request.time_control().allowance_seconds() : HUGE_VAL;
    v1::StartResponse reply;
    reply.set_protocol_version(1);
    reply.set_wants_ended_hands(wants_ended_hands_);
    return reply;
  }

  v1::DecideResponse answer(const v1::DecideRequest& request) {
    terms_.bank = request.bank_seconds();
    for (const auto& message : request.ended_hands()) {
      Game& game = games_[message.game()];
      auto failure = attempt([&] { bot(game).hand_ended(read_view(message, terms_)); });
      if (!failure.empty()) game.failure = failure;
    }
    for (auto key : request.ended_games()) games_.erase(key);
    v1::DecideResponse reply;
    for (const auto& message : request.views()) {
      Game& game = games_[message.game()];
      std::string failure;
      failure.swap(game.failure);
      auto index = reply.moves_size();
      std::string* move = reply.add_moves();
      if (failure.empty()) {
        failure = attempt([&] {
          View view = read_view(message, terms_);
          *move = view.is_passing ? spell(bot(game).pass_cards(view)) : bot(game).play(view).name();
          if (!view.noted.empty()) (*reply.mutable_notes())[index] = sendable(view.noted, 200);
        });
      }
      if (!failure.empty()) (*reply.mutable_errors())[index] = failure;
    }
    return reply;
  }

 private:
  struct Game {
    std::unique_ptr<Bot> bot;
    std::string failure;  // hand_ended has no decision of its own, so it fails the next one
  };

  Bot& bot(Game& game) {
    if (!game.bot) game.bot.reset(new_bot_());
    return *game.bot;
  }

  static std::string spell(const Cards& cards) {
    std::string text;
    for (Card card : cards) text += (text.empty() ? "" : " ") + card.name();
    return text.substr(0, 80);
  }

  Bot* (*new_bot_)();
  bool wants_ended_hands_;
  Rules rules_{};
  View terms_{};
  std::unordered_map<std::uint32_t, Game> games_;
};

}  // namespace hearts
