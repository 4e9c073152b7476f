package hearts;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** All that a seat knows when it must decide. bot.proto describes each field in full. */
public final class View {
  public enum Direction {
    LEFT,
    ACROSS,
    RIGHT,
    NONE
  }

  /** The rules in force, as in {@code rules.number("jackOfDiamonds")}. */
  public final Fields rules;
  /** The seconds allowed for each decision; infinite if there is no clock. */
  public final double allowance;
  /** Spare seconds, shared with the other games that this process is playing. */
  public final double bank;
  /** Tells this game from the others that this process is playing. */
  public final long game;
  /** The seed of rng, for those who use another generator. */
  public final long seed;
  /** Randomness for this decision. Use it, and a match's seed repeats your games exactly. */
  public final Random rng;
  /** Your seat, 0 to 3. The seat after yours is on your left. */
  public final int seat;
  /** 1 in the first hand of a game. */
  public final int handNumber;
  /** Where cards are passed in this hand. */
  public final Direction direction;
  /** Whether the decision is a pass. */
  public final boolean isPassing;
  /** Your cards, sorted by rank and then suit. */
  public final List<Card> hand;
  /** The cards that you may play or, when passing, may pass, sorted as hand is. */
  public final List<Card> legal;
  /** Every card played in this hand, in order. */
  public final List<Card> plays;
  /** The seat that played each card of plays. */
  public final int[] playedBy;
  /** The cards that you passed; none before the pass or in a hand without one. */
  public final List<Card> passed;
  /** The cards that were passed to you. */
  public final List<Card> received;
  /** By seat, the points taken in this hand. */
  public final int[] points;
  /** By seat, the total of this game's ended hands. */
  public final int[] scores;

  String noted = "";

  View(Fields fields, Fields rules, double allowance) {
    this.rules = rules;
    this.allowance = allowance;
    bank = Double.parseDouble(fields.text("bankSeconds"));
    game = fields.number("game");
    seed = fields.number("seed");
    rng = new Random(seed);
    seat = (int) fields.number("seat");
    handNumber = (int) fields.number("handNumber");
    direction = Direction.valueOf(fields.text("direction").substring("DIRECTION_".length()));
    isPassing = fields.text("phase").equals("PHASE_PASS");
    hand = cards(fields.text("hand"));
    legal = cards(fields.text("legal"));
    plays = cards(fields.text("plays"));
    playedBy = fields.numbers("playedBy");
    passed = cards(fields.text("passed"));
    received = cards(fields.text("received"));
    points = fields.numbers("points");
    scores = fields.numbers("scores");
  }

  /** The cards of the current trick, in order; none if you are leading. */
  public List<Card> trick() {
    return plays.subList(plays.size() / 4 * 4, plays.size());
  }

  /** The card that is taking the current trick so far, or null if you are leading. */
  public Card winningCard() {
    Card best = null;
    for (Card card : trick()) {
      if (best == null || card.suit() == best.suit() && card.rank() > best.rank()) best = card;
    }
    return best;
  }

  /** The cards that the other three still hold, sorted. Any that you passed are among them. */
  public List<Card> unseen() {
    List<Card> cards = new ArrayList<>(Card.DECK);
    cards.removeAll(hand);
    cards.removeAll(plays);
    return cards;
  }

  /** Whether a seat has failed to follow a suit in this hand. */
  public boolean isVoid(int otherSeat, Card.Suit suit) {
    for (int at = 0; at < plays.size(); at++) {
      boolean wasLed = plays.get(at / 4 * 4).suit() == suit;
      if (playedBy[at] == otherSeat && wasLed && plays.get(at).suit() != suit) return true;
    }
    return false;
  }

  /** Attach a short remark to this decision. It goes into the record, and not to others. */
  public void note(Object text) {
    String whole = String.valueOf(text);
    noted = whole.substring(0, Math.min(whole.length(), 400)); // at least the 200 that are kept
  }

  private static List<Card> cards(String text) {
    List<Card> cards = new ArrayList<>(text.length() / 3 + 1);
    for (int at = 0; at < text.length(); at += 3) {
      cards.add(Card.of(text.charAt(at), text.charAt(at + 1)));
    }
    return cards;
  }
}
