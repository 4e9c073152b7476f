import hearts.*;
import java.util.*;

/** Tells in a note all that it sees of a view. See test_layers.py. */
public class MyBot implements Bot {
  int asked;

  static void explode(View view) {
    if (view.seed == 13) throw new IllegalStateException("unlucky\nseed");
  }

  public List<Card> passCards(View view) {
    look(view);
    return view.legal.subList(0, 3);
  }

  public Card play(View view) {
    look(view);
    return view.legal.get(view.legal.size() - 1);
  }

  void look(View v) {
    explode(v);
    String voids = "";
    for (int at = 0; at < 16; at++) voids += v.isVoid(at / 4, Card.Suit.values()[at % 4]) ? 1 : 0;
    int left = v.unseen().stream().mapToInt(Card::points).sum();
    List<Object> parts = new ArrayList<>();
    parts.add(List.of(++asked, 0, v.seat, v.handNumber, v.direction));
    parts.add(List.of(v.rules.number("jackOfDiamonds"), (int) (v.allowance * 1000), (int) (v.bank * 1000)));
    for (var cards : List.of(v.hand, v.trick(), v.passed, v.received)) {
      parts.add(cards.toString().replace(",", ""));
    }
    parts.add(Objects.toString(v.winningCard(), ""));
    parts.add(List.of(v.unseen().size(), left, voids, Arrays.toString(v.points), Arrays.toString(v.scores)));
    String text = "";
    for (Object part : parts) text += part.toString().replaceAll("[\\[\\] ]", "") + "|";
    v.note(v.seed == 14 ? "♠\ud800\n".repeat(5000) : text + v.rng.nextInt(1000000));
    if (v.seed == 15) System.out.println("printed by the bot");
  }

  public static void main(String[] arguments) {
    Bot.serve(MyBot::new);
  }
}
