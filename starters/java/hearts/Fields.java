package hearts;

import java.util.ArrayList;
import java.util.List;

/**
 * Looks up values in the bridge's JSON, by their keys in lowerCamelCase. The JDK has no JSON
 * reader, and this much is enough, as no key occurs twice and no text needs escapes.
 */
public final class Fields {
  private final String json;

  Fields(String json) {
    this.json = json;
  }

  /** A string, or any other single value as it was written. */
  public String text(String key) {
    int start = start(key);
    int end = start;
    while (json.charAt(end) != ',' && json.charAt(end) != '}') end++;
    return plain(json.substring(start, end));
  }

  public long number(String key) {
    return Long.parseLong(text(key));
  }

  public boolean isTrue(String key) {
    return text(key).equals("true");
  }

  public List<String> list(String key) {
    int start = json.indexOf('[', start(key)) + 1;
    List<String> items = new ArrayList<>();
    for (String item : json.substring(start, json.indexOf(']', start)).split(",")) {
      if (!item.isEmpty()) items.add(plain(item));
    }
    return items;
  }

  boolean has(String key) {
    return json.contains('"' + key + "\":");
  }

  private int start(String key) {
    int at = json.indexOf('"' + key + "\":");
    if (at < 0) throw new IllegalArgumentException("there is no " + key + " in " + json);
    return at + key.length() + 3;
  }

  private static String plain(String value) {
    String text = value.trim();
    return text.startsWith("\"") ? text.substring(1, text.length() - 1) : text;
  }
}
