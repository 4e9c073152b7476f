#include "hearts/hearts.hpp"

using hearts::Card;
using hearts::Cards;
using hearts::View;

// Each game gets its own instance, so it is safe to keep state in members.
class MyBot : public hearts::Bot {
 public:
  // Choose three of view.legal, which is sorted from low to high.
  Cards pass_cards(const View& view) override {
    return Cards(view.legal.end() - 3, view.legal.end());
  }

  // Choose one of view.legal.
  Card play(const View& view) override {
    const Cards& legal = view.legal;
    const Card* winning = view.winning_card();
    if (!winning) return legal.front();
    if (legal.front().suit() != winning->suit()) {
      view.note("cannot follow suit, so throwing my highest card");
      return legal.back();
    }
    Card choice = legal.front();
    for (Card card : legal) {
      if (card.rank() < winning->rank()) choice = card;
    }
    return choice;
  }
};

int main() { return hearts::serve<MyBot>(); }
