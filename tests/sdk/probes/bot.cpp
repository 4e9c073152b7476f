// Tells in a note all that it sees of a view. See test_layers.py.
#include <cstdio>
#include <stdexcept>

#include "hearts/hearts.hpp"

using namespace hearts;
using std::string;
using std::to_string;

[[gnu::noinline]] void explode(const View& view) {
  if (view.seed == 13) throw std::range_error("unlucky\nseed");
}

string list(std::initializer_list<int> numbers) {
  string text;
  for (int number : numbers) text += to_string(number) + ",";
  return text.substr(0, text.size() - 1);
}

struct Probe : Bot {
  int asked = 0, ended = 0;

  Cards pass_cards(const View& view) override {
    look(view);
    return {view.legal[0], view.legal[1], view.legal[2]};
  }

  Card play(const View& view) override {
    look(view);
    return view.legal.back();
  }

  void hand_ended(const View& view) override {
    explode(view);
    ended++;
  }

  void look(const View& v) {
    explode(v);
    const char* directions[] = {"", "LEFT", "ACROSS", "RIGHT", "NONE"};
    string text = list({++asked, ended, v.seat, v.hand_number}) + "," + directions[int(v.direction)];
    text += "|" + list({v.rules->jack_of_diamonds, int(v.allowance * 1000), int(v.bank * 1000)});
    for (const Cards& cards : {v.hand, v.trick(), v.passed, v.received}) {
      text += "|";
      for (Card card : cards) text += card.name();
    }
    int left = 0;
    for (Card card : v.unseen()) left += card.points();
    text += "|" + (v.winning_card() ? v.winning_card()->name() : "");
    text += "|" + list({int(v.unseen().size()), left}) + ",";
    for (int at = 0; at < 16; at++) text += to_string(v.is_void(at / 4, Suit(at % 4)));
    for (int points : v.points) text += "," + to_string(points);
    for (int score : v.scores) text += "," + to_string(score);
    v.note(text + "|" + to_string(v.rng.below(1000000)));
    if (v.seed == 14) {
      text = "";
      for (int at = 0; at < 5000; at++) text += "♠\xff\xed\xa0\x80\xc0\x80\xe2\x99";
      v.note(text);
    }
    if (v.seed == 15) std::printf("printed by the bot\n");
  }
};

int main() { return serve<Probe>(); }
