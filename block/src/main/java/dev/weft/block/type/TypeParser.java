package dev.weft.block.type;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.Excerpt;
import dev.weft.block.error.WeftException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads type names as ClickHouse writes them. A type that the codec lacks is {@link Type.Opaque},
 * and so is an Array, a Map or a Tuple that holds one.
 */
public final class TypeParser {
  public static final int DEEPEST_NESTING = 32;
  private static final int LONGEST_FIXED_STRING = 0xFFFFFF;
  private static final int CACHED_NAMES = 4096;
  private static final int LONGEST_CACHED_NAME = 4096;
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*+");
  private static final Pattern INTEGER = Pattern.compile("(U?)Int(8|16|32|64|128|256)");
  private static final Pattern NAMED_ELEMENT = Pattern.compile("(?s)(\\w++)\\s++([^(].*)");
  private static final Map<String, Type> CACHE = new ConcurrentHashMap<>();

  private TypeParser() {}

  public static Type parse(String text) {
    Type type = CACHE.get(text);
    if (type != null) {
      return type;
    }
    try {
      type = parse(text.strip(), 0);
    } catch (IllegalArgumentException malformed) {
      String shown = Excerpt.of(text, 200);
      throw new WeftException(
          ErrorCode.UNKNOWN_TYPE, "Malformed type name " + SqlText.string(shown), malformed);
    }
    if (text.length() <= LONGEST_CACHED_NAME) {
      if (CACHE.size() >= CACHED_NAMES) {
        CACHE.clear();
      }
      CACHE.put(text, type);
    }
    return type;
  }

  private static Type parse(String text, int depth) {
    if (depth > DEEPEST_NESTING) {
      throw new WeftException(
          ErrorCode.LIMIT_EXCEEDED, "A type is nested more than " + DEEPEST_NESTING + " deep");
    }
    int open = text.indexOf('(');
    String name = open < 0 ? text : text.substring(0, open).strip();
    require(NAME.matcher(name).matches() && (open < 0 || text.endsWith(")")));
    List<String> arguments =
        open < 0 ? List.of() : split(text.substring(open + 1, text.length() - 1));
    Type type =
        switch (name) {
          case "Nullable" -> new Type.OrNull(parse(only(arguments), depth + 1));
          case "LowCardinality" -> new Type.LowCardinality(parse(only(arguments), depth + 1));
          case "Array" -> new Type.Array(parse(only(arguments), depth + 1));
          case "Map" -> {
            require(arguments.size() == 2);
            yield new Type.Map(
                parse(arguments.get(0), depth + 1), parse(arguments.get(1), depth + 1));
          }
          case "Tuple" -> tuple(arguments, depth + 1);
          case "SimpleAggregateFunction" -> {
            require(arguments.size() == 2);
            yield parse(arguments.get(1), depth + 1);
          }
          default -> scalar(name, arguments, text);
        };
    List<Type> parts =
        switch (type) {
          case Type.LowCardinality(Type inner) -> List.of(inner);
          case Type.Array(Type element) -> List.of(element);
          case Type.Map(Type key, Type value) -> List.of(key, value);
          case Type.Tuple(List<Type> elements, _) -> elements;
          default -> List.of();
        };
    boolean opaque = parts.stream().anyMatch(part -> part.bare() instanceof Type.Opaque);
    return opaque ? new Type.Opaque(text) : type;
  }

  private static Type scalar(String name, List<String> arguments, String text) {
    return switch (name) {
      case "Decimal" -> {
        require(arguments.size() == 2);
        yield decimal(number(arguments.get(0), 1, 76), arguments.get(1));
      }
      case "Decimal32" -> decimal(9, only(arguments));
      case "Decimal64" -> decimal(18, only(arguments));
      case "Decimal128" -> decimal(38, only(arguments));
      case "Decimal256" -> decimal(76, only(arguments));
      case "FixedString" -> new Type.FixedString(number(only(arguments), 1, LONGEST_FIXED_STRING));
      case "DateTime" -> new Type.DateTime(zone(arguments));
      case "DateTime64" -> {
        require(!arguments.isEmpty());
        yield new Type.DateTime64(
            number(arguments.getFirst(), 0, 9), zone(arguments.subList(1, arguments.size())));
      }
      case "Enum8" -> enumeration(8, arguments);
      case "Enum16" -> enumeration(16, arguments);
      case "Bool" -> Types.BOOL;
      case "Float32" -> Types.FLOAT32;
      case "Float64" -> Types.FLOAT64;
      case "String" -> Types.STRING;
      case "Date" -> Types.DATE;
      case "Date32" -> Types.DATE32;
      case "Nothing" -> Types.NOTHING;
      case "UUID" -> new Type.Uuid();
      case "IPv4" -> new Type.Ipv4();
      case "IPv6" -> new Type.Ipv6();
      default -> {
        Matcher integer = INTEGER.matcher(name);
        yield integer.matches()
            ? new Type.Int(Integer.parseInt(integer.group(2)), integer.group(1).isEmpty())
            : new Type.Opaque(text);
      }
    };
  }

  private static Type decimal(int precision, String scale) {
    return new Type.Decimal(precision, number(scale, 0, precision));
  }

  private static String zone(List<String> arguments) {
    return arguments.isEmpty() ? "" : unquote(only(arguments));
  }

  private static Type enumeration(int bits, List<String> arguments) {
    require(!arguments.isEmpty());
    List<String> names = new ArrayList<>();
    List<Integer> numbers = new ArrayList<>();
    int limit = 1 << (bits - 1);
    for (String argument : arguments) {
      int equals = argument.lastIndexOf('=');
      require(equals > 0);
      names.add(unquote(argument.substring(0, equals).strip()));
      numbers.add(number(argument.substring(equals + 1).strip(), -limit, limit - 1));
    }
    return new Type.Enumeration(bits, List.copyOf(names), List.copyOf(numbers));
  }

  private static Type tuple(List<String> arguments, int depth) {
    List<Type> elements = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (String argument : arguments) {
      String type = argument;
      Matcher named = NAMED_ELEMENT.matcher(argument);
      if (argument.startsWith("`")) {
        int end = closingQuote(argument, 0) + 1;
        names.add(unquote(argument.substring(0, end)));
        type = argument.substring(end).strip();
      } else if (named.matches()) {
        names.add(named.group(1));
        type = named.group(2);
      }
      elements.add(parse(type, depth));
    }
    require(names.isEmpty() || names.size() == elements.size());
    return new Type.Tuple(List.copyOf(elements), List.copyOf(names));
  }

  /** Splits at the commas that are outside parentheses and quotes. */
  private static List<String> split(String text) {
    if (text.isBlank()) {
      return List.of();
    }
    List<String> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      if (character == '\'' || character == '`' || character == '"') {
        index = closingQuote(text, index);
      } else if (character == '(') {
        depth++;
      } else if (character == ')') {
        require(depth > 0);
        depth--;
      } else if (character == ',' && depth == 0) {
        parts.add(text.substring(start, index).strip());
        start = index + 1;
      }
    }
    require(depth == 0);
    parts.add(text.substring(start).strip());
    return parts;
  }

  private static int closingQuote(String text, int open) {
    int index = open + 1;
    while (index < text.length() && text.charAt(index) != text.charAt(open)) {
      index += text.charAt(index) == '\\' ? 2 : 1;
    }
    require(index < text.length());
    return index;
  }

  private static String unquote(String text) {
    int last = text.length() - 1;
    require((text.startsWith("'") || text.startsWith("`")) && closingQuote(text, 0) == last);
    StringBuilder result = new StringBuilder();
    for (int index = 1; index < last; index++) {
      if (text.charAt(index) != '\\') {
        result.append(text.charAt(index));
      } else if (text.charAt(++index) == 'x') {
        require(index + 2 < last);
        result.append((char) HexFormat.fromHexDigits(text, index + 1, index + 3));
        index += 2;
      } else {
        int control = "0bfnrt".indexOf(text.charAt(index));
        result.append(control < 0 ? text.charAt(index) : "\0\b\f\n\r\t".charAt(control));
      }
    }
    return result.toString();
  }

  private static String only(List<String> arguments) {
    require(arguments.size() == 1);
    return arguments.getFirst();
  }

  private static int number(String text, int minimum, int maximum) {
    int number = Integer.parseInt(text);
    require(number >= minimum && number <= maximum);
    return number;
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("Malformed type name");
    }
  }
}
