package dev.weft.worker.expression;

import dev.weft.block.column.Column;
import dev.weft.block.column.Concatenation;
import dev.weft.worker.vector.Positions;
import java.util.ArrayList;
import java.util.List;

/** CASE and COALESCE: each row's value comes from one of several expressions. */
final class Choice {
  private final Rows rows;
  private final List<Column> pieces = new ArrayList<>();

  /** For each row, the position of its value in the concatenation of the pieces. */
  private final int[] sources;

  private int[] open;
  private int valuesHeld;

  private Choice(Rows rows) {
    this.rows = rows;
    sources = new int[rows.count()];
    open = Positions.all(rows.count());
  }

  static Evaluator firstTrue(List<Evaluator> arguments) {
    return rows -> {
      Choice choice = new Choice(rows);
      for (int index = 0; index + 1 < arguments.size() && choice.open.length > 0; index += 2) {
        byte[] truth = Positions.truth(arguments.get(index).column(rows.keep(choice.open)));
        choice.compute(arguments.get(index + 1), choice.close(truth, true));
      }
      choice.compute(arguments.getLast(), choice.open);
      return choice.result();
    };
  }

  static Evaluator firstPresent(List<Evaluator> arguments) {
    return rows -> {
      Choice choice = new Choice(rows);
      for (int index = 0; index < arguments.size() && choice.open.length > 0; index++) {
        Column values = arguments.get(index).column(rows.keep(choice.open));
        choice.assign(values, choice.open);
        byte[] nulls = values.nulls();
        if (nulls == null) {
          break;
        }
        choice.close(nulls, false);
      }
      return choice.result();
    };
  }

  /** Removes the undecided rows whose flag equals {@code closing}, and returns them. */
  private int[] close(byte[] flags, boolean closing) {
    int[] closed = Positions.take(open, Positions.where(flags, closing));
    open = Positions.take(open, Positions.where(flags, !closing));
    return closed;
  }

  private void compute(Evaluator evaluator, int[] positions) {
    if (positions.length > 0) {
      assign(evaluator.evaluate(rows.keep(positions)), positions);
    }
  }

  private void assign(Column values, int[] positions) {
    int mask = Function.mask(values);
    for (int index = 0; index < positions.length; index++) {
      sources[positions[index]] = valuesHeld + (index & mask);
    }
    pieces.add(values);
    valuesHeld += values.size();
  }

  private Column result() {
    return pieces.size() == 1
        ? pieces.getFirst()
        : Concatenation.of(pieces).take(sources, sources.length);
  }
}
