package hearts;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * The values in the bridge's JSON, by their keys in lowerCamelCase. The JDK has no JSON reader, and
 * this much is enough, as no key occurs twice, no list holds objects and no text needs escapes.
 */
public final class Fields {
  private final Map<String, String> values = new HashMap<>(32);

  Fields(String json) {
    for (int at = json.indexOf('"'); at >= 0; at = json.indexOf('"', at)) {
      int colon = json.indexOf(':', at);
      String key = json.substring(at + 1, colon - 1);
      int start = colon + 1;
      while (json.charAt(start) == ' ') start++;
      char opening = json.charAt(start);
      if (opening == '"' || opening == '[') {
        at = json.indexOf(opening == '"' ? '"' : ']', ++start);
      } else { // a number or a boolean, or else an object, whose own keys come next
        at = start;
        while (",{}".indexOf(json.charAt(at)) < 0) at++;
      }
      values.put(key, json.substring(start, at++));
    }
  }

  /** A string, what is between a list's brackets, or any other value as it was written. */
  public String text(String key) {
    String value = values.get(key);
    if (value == null) throw new IllegalArgumentException(key + " is none of " + values.keySet());
    return value;
  }

  public long number(String key) {
    return Long.parseLong(text(key));
  }

  public boolean isTrue(String key) {
    return text(key).equals("true");
  }

  boolean has(String key) {
    return values.containsKey(key);
  }

  /** A list of numbers. Those above the range of an int wrap round. */
  int[] numbers(String key) {
    String text = text(key);
    int[] numbers = new int[(text.length() + 1) / 2];
    int count = 0;
    for (int at = 0, end; at < text.length(); at = end + 1) {
      end = at + 1;
      while (end < text.length() && text.charAt(end) != ',') end++;
      numbers[count++] = (int) Long.parseLong(text, at, end, 10);
    }
    return Arrays.copyOf(numbers, count);
  }
}
