// Cards, and what can be worked out from a view.
#include <stdexcept>
#include <string_view>

#include "hearts.hpp"

namespace hearts {

constexpr std::string_view kRanks = "23456789TJQKA", kSuits = "CDHS";

Card::Card(const char* name) {
  std::string_view text = name;
  auto rank = text.size() == 2 ? kRanks.find(text[0]) : text.npos;
  auto suit = text.size() == 2 ? kSuits.find(text[1]) : text.npos;
  if (rank == text.npos || suit == text.npos) {
    throw std::invalid_argument(std::string(text) + " is not a card, as QS and TD are");
  }
  number = int(rank * 4 + suit);
}

std::string Card::name() const { return {kRanks.at(number / 4), kSuits.at(number % 4)}; }

Cards View::trick() const { return Cards(plays.end() - plays.size() % 4, plays.end()); }

const Card* View::winning_card() const {
  const Card* best = nullptr;
  for (auto at = plays.size() / 4 * 4; at < plays.size(); at++) {
    if (!best || (plays[at].suit() == best->suit() && plays[at] > *best)) best = &plays[at];
  }
  return best;
}

Cards View::unseen() const {
  std::array<bool, 52> seen{};
  for (Card card : hand) seen[card.number] = true;
  for (Card card : plays) seen[card.number] = true;
  Cards cards;
  for (int number = 0; number < 52; number++) {
    if (!seen[number]) cards.emplace_back(number);
  }
  return cards;
}

bool View::is_void(int other_seat, Suit suit) const {
  for (std::size_t at = 0; at < plays.size(); at++) {
    bool was_led = plays[at / 4 * 4].suit() == suit;
    if (played_by[at] == other_seat && was_led && plays[at].suit() != suit) return true;
  }
  return false;
}

}  // namespace hearts
