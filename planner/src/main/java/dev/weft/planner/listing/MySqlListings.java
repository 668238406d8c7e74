package dev.weft.planner.listing;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.lexer.TokenCursor;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The SHOW statements that only MySQL has. Most are a part of information_schema, under other
 * headings.
 */
record MySqlListings(TokenCursor cursor, SessionState session, Catalog catalog) {
  /** Takes what follows SHOW, up to any LIKE or WHERE, if it is one of them. */
  Optional<Listing> parse() {
    int start = cursor.mark();
    boolean global = cursor.accept("GLOBAL");
    var _ =
        global || cursor.accept("SESSION") || cursor.accept("LOCAL") || cursor.accept("STORAGE");
    Listing listing = listing(global);
    if (listing == null) {
      cursor.reset(start);
    }
    return Optional.ofNullable(listing);
  }

  private @Nullable Listing listing(boolean global) {
    if (cursor.accept("VARIABLES")) {
      return new Listing(
          "Variable_name Value",
          MySqlVariables.all(session.settings(), global).entrySet().stream()
              .map(variable -> Listing.row(variable.getKey(), variable.getValue()))
              .toList());
    }
    if (cursor.accept("STATUS")) {
      return new Listing("Variable_name Value", List.of());
    }
    if (cursor.accept("TABLE", "STATUS")) {
      return ofDatabase(SchemaTable.TABLES)
          .select(
              """
              Name:TABLE_NAME Engine Version Row_format Rows:TABLE_ROWS Avg_row_length Data_length
              Max_data_length Index_length Data_free Auto_increment Create_time Update_time Check_time
              Collation:TABLE_COLLATION Checksum Create_options Comment:TABLE_COMMENT""");
    }
    if (cursor.accept("TRIGGERS")) {
      return ofDatabase(SchemaTable.TRIGGERS)
          .select(
              """
              Trigger:TRIGGER_NAME Event:EVENT_MANIPULATION Table:EVENT_OBJECT_TABLE
              Statement:ACTION_STATEMENT Timing:ACTION_TIMING Created sql_mode Definer
              character_set_client collation_connection Database+Collation:DATABASE_COLLATION""");
    }
    if (cursor.accept("EVENTS")) {
      return ofDatabase(SchemaTable.EVENTS)
          .select(
              """
              Db:EVENT_SCHEMA Name:EVENT_NAME Definer Time+zone:TIME_ZONE Type:EVENT_TYPE
              Execute+at:EXECUTE_AT Interval+value:INTERVAL_VALUE Interval+field:INTERVAL_FIELD
              Starts Ends Status Originator character_set_client collation_connection
              Database+Collation:DATABASE_COLLATION""");
    }
    if (cursor.accept("FUNCTION", "STATUS") || cursor.accept("PROCEDURE", "STATUS")) {
      return whole(SchemaTable.ROUTINES)
          .select(
              """
              Db:ROUTINE_SCHEMA Name:ROUTINE_NAME Type:ROUTINE_TYPE Definer Modified:LAST_ALTERED Created
              Security_type Comment:ROUTINE_COMMENT character_set_client collation_connection
              Database+Collation:DATABASE_COLLATION""");
    }
    if (cursor.accept("ENGINES")) {
      return whole(SchemaTable.ENGINES).select("Engine Support Comment Transactions XA Savepoints");
    }
    if (cursor.accept("CHARSET")
        || cursor.accept("CHARACTER", "SET")
        || cursor.accept("CHAR", "SET")) {
      return whole(SchemaTable.CHARACTER_SETS)
          .select(
              "Charset:CHARACTER_SET_NAME Description Default+collation:DEFAULT_COLLATE_NAME Maxlen");
    }
    if (cursor.accept("COLLATION")) {
      return whole(SchemaTable.COLLATIONS)
          .select(
              """
              Collation:COLLATION_NAME Charset:CHARACTER_SET_NAME Id Default:IS_DEFAULT
              Compiled:IS_COMPILED Sortlen Pad_attribute""");
    }
    if (cursor.accept("PLUGINS")) {
      return whole(SchemaTable.PLUGINS)
          .select(
              "Name:PLUGIN_NAME Status:PLUGIN_STATUS Type:PLUGIN_TYPE Library:PLUGIN_LIBRARY License:PLUGIN_LICENSE");
    }
    return cursor.accept("PRIVILEGES") ? ServerFacts.privileges() : null;
  }

  static Listing columns(DescribedTable described, boolean full) {
    Listing all =
        new Listing(SchemaTable.COLUMNS.headings(), described.columnRows())
            .select(
                """
                Field:COLUMN_NAME Type:COLUMN_TYPE Collation:COLLATION_NAME Null:IS_NULLABLE
                Key:COLUMN_KEY Default:COLUMN_DEFAULT Extra Privileges Comment:COLUMN_COMMENT""");
    return full ? all : all.select("Field Type Null Key Default Extra");
  }

  static Listing indexes(DescribedTable described) {
    return new Listing(SchemaTable.STATISTICS.headings(), described.statistics())
        .select(
            """
            Table:TABLE_NAME Non_unique Key_name:INDEX_NAME Seq_in_index Column_name Collation
            Cardinality Sub_part Packed Null:NULLABLE Index_type Comment Index_comment
            Visible:IS_VISIBLE Expression""");
  }

  private Listing whole(SchemaTable table) {
    return table.listing(new SchemaTable.Scope(catalog));
  }

  private Listing ofDatabase(SchemaTable table) {
    Database database =
        catalog.database(
            cursor.accept("FROM") || cursor.accept("IN") ? cursor.name() : session.database());
    return table.listing(new SchemaTable.Scope(catalog, database.name()::equals, _ -> true));
  }
}
