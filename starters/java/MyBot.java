import hearts.Bot;
import hearts.Card;
import hearts.View;
import java.util.List;

/** Each game gets its own instance, so it is safe to keep state in fields. */
public class MyBot implements Bot {
  /** Choose three of view.legal, which is sorted from low to high. */
  @Override
  public List<Card> passCards(View view) {
    return view.legal.subList(view.legal.size() - 3, view.legal.size());
  }

  /** Choose one of view.legal. */
  @Override
  public Card play(View view) {
    List<Card> legal = view.legal;
    Card winning = view.winningCard();
    if (winning == null) return legal.get(0);
    if (legal.get(0).suit() != winning.suit()) {
      view.note("cannot follow suit, so throwing my highest card");
      return legal.get(legal.size() - 1);
    }
    Card choice = legal.get(0);
    for (Card card : legal) {
      if (card.rank() < winning.rank()) choice = card;
    }
    return choice;
  }

  public static void main(String[] arguments) {
    Bot.serve(MyBot::new);
  }
}
