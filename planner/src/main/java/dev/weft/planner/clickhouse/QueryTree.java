package dev.weft.planner.clickhouse;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.weft.block.Field;
import dev.weft.block.error.Excerpt;
import dev.weft.block.type.Type;
import dev.weft.planner.print.ClickHouseTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A node of the tree that {@code EXPLAIN QUERY TREE} prints, in which every name is resolved and
 * every expression typed.
 */
final class QueryTree {
  private static final Pattern NODE = Pattern.compile("(?s)([A-Z][A-Z_ ]*?) id: (\\d+)(.*)");
  private static final String COLUMNS = "PROJECTION COLUMNS";

  final String kind;
  final int id;
  private final String attributes;
  private final Map<String, List<QueryTree>> sections = new LinkedHashMap<>();

  /** Of a QUERY: each result column's name and type, with only a space between them. */
  private final List<String> columns = new ArrayList<>(0);

  private QueryTree(String kind, int id, String attributes) {
    this.kind = kind;
    this.id = id;
    this.attributes = attributes;
  }

  /** A line of the text that later lines may stand under: a node, or one of its sections. */
  private record Open(int indent, QueryTree node, String section) {}

  /** The lines are in the form of {@link RawBytes}. */
  static QueryTree read(List<String> lines) {
    QueryTree top = new QueryTree("", -1, "");
    Deque<Open> open = new ArrayDeque<>(List.of(new Open(-1, top, "")));
    for (String line : lines) {
      int indent = CharMatcher.isNot(' ').indexIn(line);
      if (indent < 0) {
        continue;
      }
      while (open.element().indent() >= indent) {
        open.pop();
      }
      Open parent = open.element();
      String text = line.substring(indent);
      Matcher node = NODE.matcher(text);
      if (parent.section().equals(COLUMNS)) {
        parent.node().columns.add(line.substring(parent.indent() + 2));
      } else if (!text.startsWith("EXPRESSION") && node.matches()) {
        QueryTree child =
            new QueryTree(node.group(1), Integer.parseInt(node.group(2)), node.group(3));
        parent.node().sections.computeIfAbsent(parent.section(), _ -> new ArrayList<>()).add(child);
        open.push(new Open(indent, child, ""));
      } else {
        // A sort key's section goes on with the name of its column.
        open.push(
            new Open(
                indent,
                parent.node(),
                text.startsWith("EXPRESSION") ? "EXPRESSION" : text.strip()));
      }
    }
    return top.only("");
  }

  boolean is(String other) {
    return kind.equals(other);
  }

  boolean isQuery() {
    return is("QUERY") || is("UNION");
  }

  /** Whether it calls this function. */
  boolean calls(String function) {
    return is("FUNCTION") && function().equals(function);
  }

  /** An attribute whose value has no comma; or empty. */
  String attribute(String name) {
    int label = attributes.indexOf(", " + name + ": ");
    if (label < 0) {
      return "";
    }
    int start = label + name.length() + 4;
    int end = attributes.indexOf(',', start);
    return attributes.substring(start, end < 0 ? attributes.length() : end);
  }

  boolean flag(String name) {
    return attribute(name).equals("1");
  }

  String function() {
    return attribute("function_name");
  }

  /** Of a COLUMN: the id of the table, subquery, ARRAY JOIN or lambda that has it. */
  int source() {
    return Integer.parseInt(attributes.substring(attributes.lastIndexOf(' ') + 1));
  }

  String columnName() {
    return between(", column_name: ", ", result_type: ");
  }

  /** Of a CONSTANT, with a prefix for its kind, as in {@code UInt64_1}. */
  String constant() {
    return between(", constant_value: ", ", constant_value_type: ");
  }

  private String between(String first, String last) {
    return attributes.substring(
        attributes.indexOf(first) + first.length(), attributes.lastIndexOf(last));
  }

  /** Of an expression. A correlated subquery may find no row, and so is Nullable if it can be. */
  Type type() {
    if (isQuery()) {
      List<Field> fields = fields();
      if (fields.size() != 1) {
        throw Unsupported.construct("A correlated subquery of several columns");
      }
      return ClickHouseTypes.of(fields.getFirst().type(), true);
    }
    return ExactTypes.parse(typeText());
  }

  String typeText() {
    // One that analysis has folded is printed without its type.
    if (calls("exists")) {
      return "UInt8";
    }
    String label = is("CONSTANT") ? ", constant_value_type: " : ", result_type: ";
    return attributes.substring(
        attributes.lastIndexOf(label) + label.length(),
        is("COLUMN") ? attributes.lastIndexOf(", source_id: ") : attributes.length());
  }

  /**
   * The result of a QUERY. That of a UNION's first query has its names, but perhaps narrower types.
   */
  List<Field> fields() {
    if (is("UNION")) {
      return list("QUERIES").getFirst().fields();
    }
    List<QueryTree> items = list("PROJECTION");
    if (items.size() != columns.size()) {
      throw Unsupported.construct("A column's name with a line break");
    }
    return IntStream.range(0, items.size())
        .mapToObj(index -> field(columns.get(index), items.get(index)))
        .toList();
  }

  private static Field field(String line, QueryTree item) {
    String type = item.isQuery() ? item.type().sql() : item.typeText();
    if (!line.endsWith(" " + type)) {
      throw Unsupported.construct("The column " + Excerpt.of(line, 60));
    }
    return new Field(line.substring(0, line.length() - type.length() - 1), ExactTypes.parse(type));
  }

  /** The nodes of a section, or those of the LIST that it holds. */
  List<QueryTree> list(String section) {
    List<QueryTree> nodes = sections.getOrDefault(section, List.of());
    return nodes.size() == 1 && nodes.getFirst().is("LIST") && !section.isEmpty()
        ? nodes.getFirst().list("")
        : nodes;
  }

  List<QueryTree> arguments() {
    return list("ARGUMENTS");
  }

  Optional<QueryTree> child(String section) {
    return sections.getOrDefault(section, List.of()).stream().findFirst();
  }

  QueryTree only(String section) {
    return child(section).orElseThrow(() -> Unsupported.construct(kind + " without " + section));
  }

  Set<String> sectionNames() {
    return sections.keySet();
  }

  String attributes() {
    return attributes;
  }

  Iterable<QueryTree> children() {
    return Iterables.concat(sections.values());
  }

  /** This node and all below it, parents first. */
  Stream<QueryTree> all() {
    return Streams.stream(Traverser.forTree(QueryTree::children).depthFirstPreOrder(this));
  }

  /** The same, but for what stands in subqueries, and in the definitions of columns. */
  Stream<QueryTree> inScope() {
    return Streams.stream(
        Traverser.<QueryTree>forTree(
                node -> node.isQuery() || node.is("COLUMN") ? List.of() : node.children())
            .depthFirstPreOrder(this));
  }
}
