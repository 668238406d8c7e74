package dev.weft.catalog;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.weft.plan.outside.Source;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What makes a table or a view more than its own rows or query. It goes by that table's or view's
 * name, and is part of the stored format.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Derivation.Alias.class, name = "alias"),
  @JsonSubTypes.Type(value = MaterializedView.class, name = "view"),
  @JsonSubTypes.Type(value = Dictionary.class, name = "dictionary")
})
public sealed interface Derivation permits Derivation.Alias, MaterializedView, Dictionary {
  /** Its engine's name in listings. */
  String label();

  /**
   * The table that its name stands for, if it has no rows of its own. The name is then a view's;
   * see {@link Aliases}.
   */
  default @Nullable ObjectName target() {
    return null;
  }

  /** When its rows are computed anew, if they ever are. */
  default @Nullable Schedule schedule() {
    return null;
  }

  /**
   * The same, with the names of the databases that it refers to changed. A query's text stays as it
   * is.
   */
  Derivation moved(UnaryOperator<String> databases);

  /** The same, with any outside source that it has changed. */
  default Derivation mapSource(UnaryOperator<Source> change) {
    return this;
  }

  /**
   * A Distributed, Buffer or Alias table.
   *
   * @param arguments SQL for those of the engine, without the target's database and name
   */
  record Alias(String label, ObjectName target, List<String> arguments) implements Derivation {
    @Override
    public Derivation moved(UnaryOperator<String> databases) {
      return new Alias(label, target.moved(databases), arguments);
    }
  }
}
