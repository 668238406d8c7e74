package dev.weft.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.sql.tree.Expression;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The name of a table or a view as a statement gives it, with the database filled in. */
public record ObjectName(String database, String name) {
  private static final int LONGEST = 255;

  public static ObjectName of(Expression.Name written, String currentDatabase) {
    return new ObjectName(written.databaseOr(currentDatabase), written.last());
  }

  /** The catalog's own spelling of the table or view that this names, if there is one. */
  public Optional<ObjectName> find(Catalog catalog) {
    return Names.find(database, catalog.databases())
        .flatMap(
            found -> {
              List<String> names = Names.matches(name, found.names(), Function.identity());
              return names.size() == 1
                  ? Optional.of(new ObjectName(found.name(), names.getFirst()))
                  : Optional.empty();
            });
  }

  public ObjectName resolve(Catalog catalog) {
    catalog.requireReadable(database, name);
    Database found = catalog.database(database);
    return find(catalog)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.UNKNOWN_TABLE,
                    "Table "
                        + found.name()
                        + "."
                        + name
                        + " doesn't exist"
                        + Names.suggestion(name, found.names())));
  }

  public Optional<View> view(Catalog catalog) {
    return find(catalog).map(found -> catalog.database(found.database).views().get(found.name));
  }

  public Optional<Derivation> derivation(Catalog catalog) {
    boolean any =
        Names.find(database, catalog.databases())
            .filter(home -> !home.derivations().isEmpty())
            .isPresent();
    return any
        ? find(catalog).map(found -> catalog.database(found.database).derivations().get(found.name))
        : Optional.empty();
  }

  public Table table(Catalog catalog) {
    ObjectName found = resolve(catalog);
    if (view(catalog).isPresent()) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, found + " is a view, not a table");
    }
    return catalog.table(found.database, found.name);
  }

  /** As the name of something new: in a database that exists, and spelled as it was written. */
  public ObjectName forCreating(Catalog catalog) {
    Database home = catalog.database(database);
    if (home.source() != null) {
      throw new WeftException(
          ErrorCode.READONLY, "The database " + home.name() + " has only the tables of its server");
    }
    return new ObjectName(home.name(), checked(name));
  }

  /** Whether something has exactly this name. */
  public boolean taken(Catalog catalog) {
    return find(catalog).equals(Optional.of(this));
  }

  public WeftException alreadyExists() {
    return new WeftException(ErrorCode.TABLE_ALREADY_EXISTS, "Table " + this + " already exists");
  }

  public static String checked(String name) {
    if (name.isEmpty() || name.length() > LONGEST || !UTF_8.newEncoder().canEncode(name)) {
      throw new WeftException(
          ErrorCode.BAD_ARGUMENTS, "A name takes 1 to " + LONGEST + " characters of valid UTF-8");
    }
    return name;
  }

  @Override
  public String toString() {
    return database + "." + name;
  }

  ObjectName moved(UnaryOperator<String> databases) {
    return new ObjectName(databases.apply(database), name);
  }
}
