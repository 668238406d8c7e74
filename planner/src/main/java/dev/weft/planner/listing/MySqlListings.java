package dev.weft.planner.listing;

import dev.weft.catalog.Catalog;
import dev.weft.catalog.Database;
import dev.weft.plan.settings.MySqlVariables;
import dev.weft.plan.settings.SessionState;
import dev.weft.sql.tree.Inquiry;
import java.util.List;

/**
 * The SHOW statements that only MySQL has. Most are a part of information_schema, under other
 * headings.
 */
record MySqlListings(SessionState session, Catalog catalog, Inquiry.Listing asked) {
  Listing listing() {
    return switch (asked.subject()) {
      case VARIABLES, GLOBAL_VARIABLES ->
          new Listing(
              "Variable_name Value",
              MySqlVariables.all(
                      session.settings(), asked.subject() == Inquiry.Subject.GLOBAL_VARIABLES)
                  .entrySet()
                  .stream()
                  .map(variable -> Listing.row(variable.getKey(), variable.getValue()))
                  .toList());
      case STATUS -> new Listing("Variable_name Value", List.of());
      case TABLE_STATUS ->
          ofDatabase(SchemaTable.TABLES)
              .select(
                  """
              Name:TABLE_NAME Engine Version Row_format Rows:TABLE_ROWS Avg_row_length Data_length
              Max_data_length Index_length Data_free Auto_increment Create_time Update_time Check_time
              Collation:TABLE_COLLATION Checksum Create_options Comment:TABLE_COMMENT""");
      case TRIGGERS ->
          ofDatabase(SchemaTable.TRIGGERS)
              .select(
                  """
              Trigger:TRIGGER_NAME Event:EVENT_MANIPULATION Table:EVENT_OBJECT_TABLE
              Statement:ACTION_STATEMENT Timing:ACTION_TIMING Created sql_mode Definer
              character_set_client collation_connection Database+Collation:DATABASE_COLLATION""");
      case EVENTS ->
          ofDatabase(SchemaTable.EVENTS)
              .select(
                  """
              Db:EVENT_SCHEMA Name:EVENT_NAME Definer Time+zone:TIME_ZONE Type:EVENT_TYPE
              Execute+at:EXECUTE_AT Interval+value:INTERVAL_VALUE Interval+field:INTERVAL_FIELD
              Starts Ends Status Originator character_set_client collation_connection
              Database+Collation:DATABASE_COLLATION""");
      case ROUTINES ->
          whole(SchemaTable.ROUTINES)
              .select(
                  """
              Db:ROUTINE_SCHEMA Name:ROUTINE_NAME Type:ROUTINE_TYPE Definer Modified:LAST_ALTERED Created
              Security_type Comment:ROUTINE_COMMENT character_set_client collation_connection
              Database+Collation:DATABASE_COLLATION""");
      case ENGINES ->
          whole(SchemaTable.ENGINES).select("Engine Support Comment Transactions XA Savepoints");
      case CHARACTER_SETS ->
          whole(SchemaTable.CHARACTER_SETS)
              .select(
                  "Charset:CHARACTER_SET_NAME Description Default+collation:DEFAULT_COLLATE_NAME Maxlen");
      case COLLATIONS ->
          whole(SchemaTable.COLLATIONS)
              .select(
                  """
              Collation:COLLATION_NAME Charset:CHARACTER_SET_NAME Id Default:IS_DEFAULT
              Compiled:IS_COMPILED Sortlen Pad_attribute""");
      case PLUGINS ->
          whole(SchemaTable.PLUGINS)
              .select(
                  "Name:PLUGIN_NAME Status:PLUGIN_STATUS Type:PLUGIN_TYPE Library:PLUGIN_LIBRARY License:PLUGIN_LICENSE");
      case PRIVILEGES -> ServerFacts.privileges();
      case DATABASES, TABLES, COLUMNS, INDEXES ->
          throw new IllegalArgumentException("Every dialect lists " + asked.subject());
    };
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
    return new Listing(SchemaTable.STATISTICS.headings(), described.constraints().statistics())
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
        catalog.database(asked.database() == null ? session.database() : asked.database().last());
    return table.listing(new SchemaTable.Scope(catalog, database.name()::equals, _ -> true));
  }
}
