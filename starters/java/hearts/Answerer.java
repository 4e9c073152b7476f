package hearts;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;

/** Speaks to the stdio bridge: a line of JSON comes in, and a line of cards goes out. */
final class Answerer {
  private final Supplier<Bot> newBot;
  private final Map<Long, Bot> bots = new HashMap<>();
  private final Fields start = new Fields(System.getenv().getOrDefault("HEARTS_START", "{}"));
  private final double allowance =
      start.has("timeControl")
          ? Double.parseDouble(start.text("allowanceSeconds"))
          : Double.POSITIVE_INFINITY;

  Answerer(Supplier<Bot> newBot) {
    this.newBot = newBot;
  }

  void run() {
    PrintStream answers = System.out;
    System.setOut(System.err);
    var lines = new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().iterator();
    while (lines.hasNext()) {
      byte[] line = (answer(new Fields(lines.next())).replace('\n', ' ') + "\n").getBytes(UTF_8);
      answers.write(line, 0, line.length);
      answers.flush();
    }
    System.exit(0); // even if the bot has threads of its own
  }

  private String answer(Fields fields) {
    for (int game : fields.numbers("endedGames")) bots.remove(Integer.toUnsignedLong(game));
    View view = new View(fields, start, allowance);
    try {
      Bot bot = bots.computeIfAbsent(view.game, game -> newBot.get());
      String move = spell(view.isPassing ? bot.passCards(view) : Arrays.asList(bot.play(view)));
      return view.noted.isEmpty() ? move : move + " # " + view.noted;
    } catch (Exception | AssertionError | StackOverflowError | LinkageError error) {
      error.printStackTrace();
      return "! " + trace(error);
    }
  }

  private static String spell(List<Card> cards) {
    StringJoiner names = new StringJoiner(" ");
    if (cards != null) for (Card card : cards) names.add(String.valueOf(card));
    if (names.length() == 0 || names.toString().contains("null")) {
      throw new IllegalStateException(
          "a bot returns one card to play, or three to pass, and this one returned " + cards);
    }
    return names.toString();
  }

  /** The author's calls, innermost first, and then the reason, which the referee quotes. */
  private static String trace(Throwable error) {
    StringJoiner lines = new StringJoiner("\\n");
    StackTraceElement[] frames = error.getStackTrace();
    for (int at = 0; at < Math.min(frames.length, 10); at++) {
      if (frames[at].getClassName().equals(Answerer.class.getName())) break;
      lines.add("  at " + frames[at]);
    }
    String reason = error.toString();
    return lines.add(reason.substring(0, Math.min(reason.length(), 300))).toString();
  }
}
