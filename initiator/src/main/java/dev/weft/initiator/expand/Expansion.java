package dev.weft.initiator.expand;

import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.catalog.Dictionary;
import dev.weft.catalog.View;
import dev.weft.plan.settings.SessionState;
import dev.weft.plan.settings.Settings;
import dev.weft.sql.Span;
import dev.weft.sql.parser.Parser;
import dev.weft.sql.printer.SqlPrinter;
import dev.weft.sql.text.Scripts;
import dev.weft.sql.text.TextEdits;
import dev.weft.sql.tree.Ddl;
import dev.weft.sql.tree.EmbeddedDdl;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.InsertHead;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.Statement;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a statement's text until it needs nothing of its session, and calls nothing that a user
 * has defined. All checks of access come afterwards, and so see what runs. A definition is stored
 * in its expanded form.
 */
public final class Expansion {
  private static final int MOST_NESTING = 100;

  private Expansion() {}

  /** The same text if there is nothing to do. */
  public static String of(String sql, Statement statement, SessionState state, Catalog catalog) {
    String text = sql;
    Statement tree = statement;
    for (int depth = 0; depth < MOST_NESTING; depth++) {
      String next = step(text, tree, state, catalog);
      if (next.equals(text)) {
        return text;
      }
      if (next.length() - sql.length() > Scripts.LONGEST_SQL) {
        throw Scripts.tooLong();
      }
      text = next;
      tree = Parser.statement(text, state.settings().get(Settings.SQL_DIALECT));
    }
    throw new WeftException(
        ErrorCode.LIMIT_EXCEEDED,
        "SQL functions or parameterized views call themselves, or are nested more than "
            + MOST_NESTING
            + " deep");
  }

  private static String step(String sql, Statement statement, SessionState state, Catalog catalog) {
    String alter =
        statement instanceof Statement.Definition definition && definition.refusal() == null
            ? asAlter(definition.ddl())
            : null;
    if (alter != null) {
      return alter;
    }
    TextEdits edits = new TextEdits();
    String temporary = state.settings().changed().get(Settings.TEMPORARY_DATABASE);
    Database own = temporary == null ? null : catalog.databases().get(temporary);
    if (temporary != null && own != null) {
      TableNames.qualify(
          TableNames.thatMayBeTemporary(statement)
              .filter(name -> own.tables().containsKey(name.last())),
          temporary,
          edits);
    }
    Node root = root(statement);
    if (root != null) {
      if (!catalog.functions().isEmpty()) {
        FunctionCalls.expand(root, catalog.functions(), edits);
      }
      // Most statements are spared the walk.
      if (catalog.databases().values().stream()
          .flatMap(database -> database.views().values().stream())
          .anyMatch(View::isParameterized)) {
        new ViewCalls(catalog.readableBy(state.login()), state).expand(root, edits);
      }
      if (statement instanceof Statement.Definition) {
        qualifyDictionaries(root, state.database(), edits);
      }
    }
    return edits.applyTo(sql);
  }

  /** The part of a statement that can have calls. */
  static @Nullable Node root(Statement statement) {
    return switch (statement) {
      case Statement.Reading reading -> reading;
      case Statement.Export export -> export.query();
      case Statement.Insert insert
          when insert.head().source()
              instanceof InsertHead.Source.Select(Statement.Select select) ->
          select;
      case Statement.Definition definition
          when !(definition.ddl() instanceof EmbeddedDdl.CreateFunction
              || definition.ddl() instanceof EmbeddedDdl.Temporary) ->
          definition.ddl();
      default -> null;
    };
  }

  /** A view is read from sessions in other databases. */
  private static void qualifyDictionaries(Node root, String database, TextEdits edits) {
    Dictionary.calls(root)
        .flatMap(call -> call.arguments().stream().limit(1))
        .forEach(
            name ->
                name.string()
                    .filter(text -> !text.contains("."))
                    .ifPresent(
                        text ->
                            edits.replace(
                                name.span(),
                                SqlPrinter.string(database + "." + text, name.span().dialect()))));
  }

  private static @Nullable String asAlter(Ddl statement) {
    return switch (statement) {
      case EmbeddedDdl.CreateIndex(
              _,
              boolean unique,
              boolean ifAbsent,
              Expression.Name index,
              Expression.Name table,
              List<Expression> keys,
              Span type)
          when type != null && !unique ->
          "ALTER TABLE %s ADD INDEX %s%s (%s) %s"
              .formatted(
                  table.span(),
                  ifAbsent ? "IF NOT EXISTS " : "",
                  index.span(),
                  keys.stream().map(key -> key.span().text()).collect(Collectors.joining(", ")),
                  type);
      case EmbeddedDdl.DropIndex(
              _,
              boolean ifPresent,
              Expression.Name index,
              Expression.Name table) ->
          "ALTER TABLE %s DROP INDEX %s%s"
              .formatted(table.span(), ifPresent ? "IF EXISTS " : "", index.span());
      default -> null;
    };
  }
}
