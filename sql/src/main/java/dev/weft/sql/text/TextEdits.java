package dev.weft.sql.text;

import com.google.common.base.CharMatcher;
import dev.weft.sql.Span;
import dev.weft.sql.tree.Clauses;
import dev.weft.sql.tree.Expression;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Replaces parts of a text, and keeps the rest character for character. */
public final class TextEdits {
  private record Edit(int start, int end, String text) {}

  private final List<Edit> edits = new ArrayList<>();

  public void replace(Span span, String text) {
    edits.add(new Edit(span.start(), span.end(), text));
  }

  /** Adds text at both ends of a span, inside which other edits still count. */
  public void surround(Span span, String before, String after) {
    edits.add(new Edit(span.start(), span.start(), before));
    edits.add(new Edit(span.end(), span.end(), after));
  }

  /** Replaces the characters from {@code start} up to {@code end}. */
  public void replace(int start, int end, String text) {
    edits.add(new Edit(start, end, text));
  }

  /** Of two edits that overlap, the outer one counts. */
  public String applyTo(String sql) {
    edits.sort(
        Comparator.comparingInt(Edit::start)
            .thenComparing(edit -> edit.end() > edit.start())
            .thenComparing(Edit::end, Comparator.reverseOrder()));
    StringBuilder result = new StringBuilder();
    int copied = 0;
    for (Edit edit : edits) {
      if (edit.start() >= copied) {
        result.append(sql, copied, edit.start()).append(edit.text());
        copied = edit.end();
      }
    }
    return result.append(sql, copied, sql.length()).toString();
  }

  /** A statement's text with blanks in place of some of its settings, so that positions hold. */
  public static String withoutSettings(String sql, Clauses clauses, Predicate<String> unwanted) {
    StringBuilder text = new StringBuilder(sql);
    for (Expression.SettingsClause clause : clauses.written()) {
      blank(text, clause.span().start(), clause.span().end());
      int comma = -1;
      for (Expression.Setting setting : clause.settings()) {
        if (!unwanted.test(setting.name())) {
          String before = comma < 0 ? "SETTINGS" : ",";
          int at = comma < 0 ? clause.span().start() : comma;
          text.replace(at, at + before.length(), before)
              .replace(setting.span().start(), setting.span().end(), setting.span().text());
          comma = setting.span().end();
        }
      }
    }
    return text.toString();
  }

  private static void blank(StringBuilder text, int start, int end) {
    text.replace(
        start, end, CharMatcher.isNot('\n').replaceFrom(text.subSequence(start, end), ' '));
  }
}
