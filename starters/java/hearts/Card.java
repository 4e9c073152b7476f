package hearts;

import java.util.ArrayList;
import java.util.List;

/** One of the 52 cards. Each exists once, so {@code card == Card.of("QS")} works. */
public final class Card implements Comparable<Card> {
  public enum Suit {
    CLUBS,
    DIAMONDS,
    HEARTS,
    SPADES
  }

  private static final String RANKS = "23456789TJQKA";
  private static final String SUITS = "CDHS";

  /** All the cards, sorted by rank and then suit. */
  public static final List<Card> DECK = deck();

  private final int number;
  private final Suit suit;
  private final String name;

  private Card(int number) {
    this.number = number;
    suit = Suit.values()[number % 4];
    name = "" + RANKS.charAt(number / 4) + SUITS.charAt(number % 4);
  }

  private static List<Card> deck() {
    List<Card> cards = new ArrayList<>();
    for (int number = 0; number < 52; number++) cards.add(new Card(number));
    return List.copyOf(cards);
  }

  /** The card with a name such as "QS" or "TD". */
  public static Card of(String name) {
    if (name.length() != 2
        || RANKS.indexOf(name.charAt(0)) < 0
        || SUITS.indexOf(name.charAt(1)) < 0) {
      throw new IllegalArgumentException(name + " is not a card, as QS and TD are");
    }
    return of(name.charAt(0), name.charAt(1));
  }

  static Card of(char rank, char suit) {
    return DECK.get(RANKS.indexOf(rank) * 4 + SUITS.indexOf(suit));
  }

  /** The card's index in DECK. */
  public int number() {
    return number;
  }

  /** 2 to 14, ace high. */
  public int rank() {
    return number / 4 + 2;
  }

  public Suit suit() {
    return suit;
  }

  /** 1 for a heart, 13 for the queen of spades, otherwise 0. */
  public int points() {
    return name.equals("QS") ? 13 : suit == Suit.HEARTS ? 1 : 0;
  }

  @Override
  public int compareTo(Card other) {
    return number - other.number;
  }

  /** The same in every run, so that a HashSet of cards keeps its order and games repeat. */
  @Override
  public int hashCode() {
    return number;
  }

  @Override
  public String toString() {
    return name;
  }
}
