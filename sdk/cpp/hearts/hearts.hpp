// Write a bot that plays Hearts. This header knows nothing of gRPC, so a bot compiles quickly.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace hearts {

enum Suit { kClubs, kDiamonds, kHearts, kSpades };

// One of the 52 cards. They order by rank and then suit, and `card == "QS"` works.
struct Card {
  int number = 0;  // 0 to 51

  constexpr Card() = default;
  constexpr explicit Card(int card_number) : number(card_number) {}
  Card(const char* name);  // throws std::invalid_argument unless it is like "QS" or "TD"

  constexpr int rank() const { return number / 4 + 2; }  // 2 to 14, ace high
  constexpr Suit suit() const { return Suit(number % 4); }
  constexpr int points() const { return suit() == kSpades && rank() == 12 ? 13 : suit() == kHearts; }
  std::string name() const;

  friend constexpr bool operator==(Card a, Card b) { return a.number == b.number; }
  friend constexpr bool operator!=(Card a, Card b) { return a.number != b.number; }
  friend constexpr bool operator<(Card a, Card b) { return a.number < b.number; }
  friend constexpr bool operator>(Card a, Card b) { return a.number > b.number; }
};

using Cards = std::vector<Card>;

// The numbers of these are those of bot.proto, which describes each rule.
enum class Direction { kLeft = 1, kAcross, kRight, kNone };
enum class Ties { kDraw = 1, kPlayOn };
enum class QueenForced { kNever = 1, kAlways, kWhenSafe };
enum class Moon { kOthersAdd = 1, kShooterSubtracts, kOff };

struct Rules {
  int end_score, max_hands;
  Ties ties;
  std::vector<Direction> passing;
  Cards unpassable;
  bool any_club_opens, points_on_first_trick, must_break_hearts, queen_breaks_hearts;
  bool hearts_instead_of_queen, may_lead_queen;
  QueenForced queen_forced;
  Moon moon;
  int jack_of_diamonds, no_tricks;
};

// SplitMix64, which costs nothing to seed. It also works with std::shuffle and <random>.
struct Random {
  using result_type = std::uint64_t;
  result_type state;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() {
    result_type bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
  std::size_t below(std::size_t limit) { return (*this)() % limit; }
};

// All that a seat knows when it must decide. bot.proto describes each field in full.
struct View {
  const Rules* rules;
  double allowance;    // the seconds allowed for each decision; infinite if there is no clock
  double bank;         // spare seconds, shared with the other games that this process is playing
  std::uint32_t game;  // tells this game from the others that this process is playing
  std::uint32_t seed;  // the seed of `rng`, for those who use another generator
  int seat;            // 0 to 3; the seat after yours is on your left
  int hand_number;     // 1 in the first hand of a game
  Direction direction;
  bool is_passing;
  Cards hand;                  // your cards, sorted by rank and then suit
  Cards legal;                 // those that you may play or, when passing, may pass, sorted
  Cards plays;                 // every card played in this hand, in order
  std::vector<int> played_by;  // the seat that played each card of `plays`
  Cards passed, received;      // none before the pass or in a hand without one
  std::array<int, 4> points;   // by seat, taken in this hand; once it has ended, what it scored
  std::array<int, 4> scores;   // by seat, the total of this game's ended hands

  // Randomness for this decision. Use it, and a match's seed repeats your games exactly.
  mutable Random rng;
  mutable std::string noted;

  // The cards of the current trick, in order; none if you are leading.
  Cards trick() const;
  // The card that is taking the current trick so far, or null if you are leading.
  const Card* winning_card() const;
  // The cards that the other three still hold, sorted. Any that you passed are among them.
  Cards unseen() const;
  // Whether a seat has failed to follow a suit in this hand.
  bool is_void(int other_seat, Suit suit) const;
  // Attach a short remark to this decision. It goes into the record, and not to others.
  void note(const std::string& text) const { noted = text; }
};

// Plays one game. A decision with one legal answer is not asked.
class Bot {
 public:
  virtual ~Bot() = default;
  virtual Cards pass_cards(const View& view) = 0;  // three of view.legal
  virtual Card play(const View& view) = 0;         // one of view.legal
  virtual void hand_ended(const View&) {}          // optional: the last view of each hand
};

int serve(Bot* (*new_bot)(), bool wants_ended_hands);

// Answer the referee's calls until it goes away, with a new MyBot for each game.
// Started by hand, the bot listens on 127.0.0.1:50051, which `hearts match` takes as a bot's name.
template <class MyBot>
int serve() {
  return serve([]() -> Bot* { return new MyBot(); },
               !std::is_same_v<decltype(&MyBot::hand_ended), decltype(&Bot::hand_ended)>);
}

}  // namespace hearts
