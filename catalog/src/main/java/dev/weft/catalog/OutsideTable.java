package dev.weft.catalog;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.plan.outside.Source;
import dev.weft.plan.outside.SourceRead;
import dev.weft.plan.physical.SqlTemplate;
import dev.weft.plan.settings.Pushdown;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The kind of table whose rows lie in another system, and can only be read. */
public record OutsideTable(Source source) implements TableKind {
  /** The table must be of this kind. */
  public static Source source(Table table) {
    return ((OutsideTable) table.kind()).source;
  }

  @Override
  public void requireWritable(Table table) {
    throw new WeftException(
        ErrorCode.READONLY,
        table.shownName() + " lies in " + source.kind().engine() + ", and Weft only reads it");
  }

  @Override
  public Optional<Source> findSource() {
    return Optional.of(source);
  }

  @Override
  public Table mapSource(Table table, UnaryOperator<Source> change) {
    Source changed = change.apply(source);
    return table.laidOut(new Distribution.Outside(changed), new OutsideTable(changed));
  }

  /** A statement reads one source, and the plan carries the constants that it is asked for. */
  @Override
  public boolean supports(Pushdown pushdown) {
    return false;
  }

  /** Among files, ClickHouse itself passes conditions on, with its own meaning. */
  @Override
  public SqlTemplate.TableReference reference(Table table, TableRead read) {
    return new SqlTemplate.Outside(
        new SourceRead(
            source,
            table.shownName(),
            table.fields(),
            read.columns().stream().map(Field::name).toList(),
            source.kind().hasFiles() ? List.of() : read.filters().get()));
  }
}
