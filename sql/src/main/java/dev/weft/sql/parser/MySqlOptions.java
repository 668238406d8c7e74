package dev.weft.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import dev.weft.block.collation.CharacterSet;
import dev.weft.block.collation.Collation;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.lexer.Token;
import dev.weft.sql.lexer.TokenCursor;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes the options of a table or a database. Most say how MySQL would store the rows, and so
 * change no answer.
 */
final class MySqlOptions {
  private static final Set<String> ENGINES = Set.of("INNODB", "MYISAM", "ARIA", "ARCHIVE");
  private static final Set<String> OF_STORAGE =
      Set.of(
          "ROW_FORMAT",
          "PAGE_CHECKSUM",
          "CHECKSUM",
          "TRANSACTIONAL",
          "KEY_BLOCK_SIZE",
          "AVG_ROW_LENGTH",
          "MAX_ROWS",
          "MIN_ROWS",
          "PACK_KEYS",
          "DELAY_KEY_WRITE",
          "STATS_PERSISTENT",
          "STATS_AUTO_RECALC",
          "STATS_SAMPLE_PAGES",
          "COMPRESSION",
          "TABLESPACE",
          "ALGORITHM",
          "LOCK");
  private static final Set<String> PARTITIONINGS = Set.of("RANGE", "LIST", "HASH", "KEY", "LINEAR");

  private final TokenCursor cursor;
  private @Nullable CharacterSet characterSet;
  private @Nullable Collation collation;
  private long autoIncrement;
  private boolean any;

  MySqlOptions(Grammar grammar) {
    this.cursor = grammar.cursor;
  }

  boolean any() {
    return any;
  }

  long autoIncrement() {
    return autoIncrement;
  }

  @Nullable Collation collation() {
    return chosen(characterSet, collation);
  }

  /** What a CHARACTER SET and a COLLATE say together. */
  static @Nullable Collation chosen(
      @Nullable CharacterSet characterSet, @Nullable Collation collation) {
    if (characterSet != null && collation != null && collation.characterSet() != characterSet) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS,
          "The collation %s is not one of the character set %s"
              .formatted(collation.sql(), characterSet.sql()));
    }
    return collation != null || characterSet == null ? collation : characterSet.usualCollation();
  }

  /** Takes all that come next. */
  void take() {
    while (cursor.inMySql()) {
      int start = cursor.mark();
      cursor.accept(",");
      if (!partitioning() && !option()) {
        cursor.reset(start);
        return;
      }
      any = true;
    }
  }

  private boolean option() {
    cursor.accept("DEFAULT");
    Token name = cursor.next();
    var _ = name.is("CHARACTER") && cursor.accept("SET");
    cursor.accept("=");
    if (name.endsStatement() || cursor.peek().endsStatement()) {
      return false;
    }
    String value = Ascii.toUpperCase(cursor.next().text());
    switch (name.keyword()) {
      case "CHARSET", "CHARACTER" -> characterSet = CharacterSet.named(cursor.previous().text());
      case "COLLATE" -> collation = Collation.named(cursor.previous().text());
      case "AUTO_INCREMENT" ->
          autoIncrement =
              Optional.ofNullable(Longs.tryParse(value))
                  .orElseThrow(
                      () ->
                          cursor.error(
                              name,
                              ErrorCode.BAD_ARGUMENTS,
                              "AUTO_INCREMENT takes a whole number below 2^63"));
      default -> {
        return name.is("ENGINE")
            ? ENGINES.contains(value)
            : name.is("ENCRYPTION") ? value.equals("N") : name.isAmong(OF_STORAGE);
      }
    }
    return true;
  }

  /** A column of one of those names has no bracket or word of MySQL's after it. */
  private boolean partitioning() {
    if (!cursor.at("PARTITION", "BY")
        || !cursor.peek(2).isAmong(PARTITIONINGS)
        || !(cursor.peek(3).is("(")
            || cursor.peek(3).is("COLUMNS")
            || cursor.peek(3).isAmong(PARTITIONINGS))) {
      return false;
    }
    while (!cursor.peek().endsStatement() && !cursor.at("AS") && !cursor.at("SELECT")) {
      cursor.skip();
    }
    return true;
  }
}
