package dev.weft.planner.resolved;

import dev.weft.sql.Position;
import dev.weft.sql.tree.Node;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;

/**
 * An expression. To Calcite it is a call of an operator that it knows nothing of, in which it finds
 * the subqueries.
 */
public final class Term extends SqlCall {

  private static final SqlOperator OPERATOR =
      new SqlSpecialOperator("TERM", SqlKind.OTHER) {
        @Override
        public boolean argumentMustBeScalar(int ordinal) {
          return false;
        }
      };

  private final Form form;
  private final List<Term> operands;
  private final SourceLocation place;
  private final int depth;

  public Term(Form form, List<Term> operands, SourceLocation place) {
    super(place.forCalcite());
    this.form = form;
    this.operands = List.copyOf(operands);
    this.place = place;
    this.depth = 1 + operands.stream().mapToInt(operand -> operand.depth).max().orElse(0);
    checkNesting(depth, place);
  }

  public static void checkNesting(int depth, SourceLocation place) {
    if (depth > Node.MOST_NESTING) {
      throw Node.nestedTooDeep(Position.of(place.sql(), place.offset()));
    }
  }

  public static Term call(String name, SourceLocation place, Term... arguments) {
    return call(name, place, List.of(arguments));
  }

  public static Term call(String name, SourceLocation place, List<Term> arguments) {
    return new Term(new Form.Call(name, 0, false, false), arguments, place);
  }

  public static Term leaf(Form form, SourceLocation place) {
    return new Term(form, List.of(), place);
  }

  public Form form() {
    return form;
  }

  public List<Term> operands() {
    return operands;
  }

  public Term part(int index) {
    return operands.get(index);
  }

  public SourceLocation place() {
    return place;
  }

  public boolean calls(String name) {
    return form instanceof Form.Call call && call.name().equalsIgnoreCase(name);
  }

  public Term withOperands(List<Term> others) {
    return new Term(form, others, place);
  }

  @Override
  public SqlOperator getOperator() {
    return OPERATOR;
  }

  @Override
  public List<SqlNode> getOperandList() {
    return form instanceof Form.ParsedSubquery(_, SqlNode query)
        ? Stream.concat(operands.stream(), Stream.of(query)).toList()
        : Collections.unmodifiableList(operands);
  }
}
