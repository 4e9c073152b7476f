package hearts;

import java.util.List;
import java.util.function.Supplier;

/** Plays one game. A decision with one legal answer is not asked. */
public interface Bot {
  /** Choose three of view.legal to pass. */
  List<Card> passCards(View view);

  /** Choose one of view.legal to play. */
  Card play(View view);

  /**
   * Answer views until standard input closes, with a new bot for each game. From here on,
   * System.out goes to the bot's log, so print as you like.
   */
  static void serve(Supplier<Bot> newBot) {
    new Answerer(newBot).run();
  }
}
