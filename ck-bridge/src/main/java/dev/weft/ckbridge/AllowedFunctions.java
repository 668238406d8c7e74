package dev.weft.ckbridge;

import com.google.common.base.Splitter;
import dev.weft.block.type.Value;
import dev.weft.sql.tree.Expression;
import dev.weft.sql.tree.Node;
import dev.weft.sql.tree.TypeName;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The functions that users may call on an embedded engine, which has one all-powerful user: those
 * that reach no file, no server and no table that the statement does not name. What a later
 * ClickHouse adds outside these lists is refused.
 */
public final class AllowedFunctions {
  /** Those of {@code system.functions}. */
  private static final Set<String> CATEGORIES =
      names(
          """
      Aggregate Functions, Arithmetic, Arrays, Bit, Bitmap, Comparison, Conditional, Dates and Times,
      Distance, Encoding, Encryption, Financial, Geo, Geo Polygon, Hash, IP Address, JSON, Logical, Map,
      Mathematical, Null, NumericIndexedVector, QBit, Random Number, Rounding, String,
      String Replacement, String Search, String Splitting, Time Series, Time Window, Tuple,
      Type Conversion, URL, UUID""");

  /** From the other categories. */
  private static final Set<String> FUNCTIONS =
      names(
          """
      _CAST, authenticatedUser, bar, blockNumber, blockSerializedSize, blockSize, buildId, byteSize,
      caseWithExpression, colorOKLABToSRGB, colorOKLCHToSRGB, colorSRGBToOKLAB, colorSRGBToOKLCH,
      connectionId, countDigits, currentDatabase, currentProfiles, currentQueryID, currentRoles,
      currentSchemas, currentUser, defaultProfiles, defaultRoles, defaultValueOfArgumentType,
      defaultValueOfTypeName, digits, displayName, dumpColumnStructure, enabledProfiles, enabledRoles,
      errorCodeToName, evalMLMethod, finalizeAggregation, flipCoordinates, formatQuery,
      formatQueryOrNull, formatQuerySingleLine, formatQuerySingleLineOrNull, formatReadableDecimalSize,
      formatReadableQuantity, formatReadableSize, formatReadableTimeDelta, FQDN,
      generateRandomStructure, getSetting, getSettingOrDefault, getSizeOfEnumType, getSubcolumn,
      getTypeSerializationStreams, globalVariable, highlightQuery, hostName, icebergBucket,
      icebergTruncate, identity, ignore, indexHint, initializeAggregation, initialQueryID,
      initialQueryStartTime, isConstant, isDecimalOverflow, lowCardinalityIndices, lowCardinalityKeys,
      MACNumToString, MACStringToNum, MACStringToOUI, materialize, minSampleSizeContinuous,
      minSampleSizeConversion, neighbor, nested, normalizedQueryHash, normalizedQueryHashKeepNames,
      normalizeQuery, normalizeQueryKeepNames, obfuscateQuery, obfuscateQueryWithSeed,
      parseReadableSize, parseReadableSizeOrNull, parseReadableSizeOrZero, parseTimeDelta, partitionId,
      queryID, revision, rowNumberInAllBlocks, rowNumberInBlock, runningAccumulate, runningConcurrency,
      runningDifference, runningDifferenceStartingWithFirstValue, serverUUID, shardCount, shardNum,
      sleep, sleepEachRow, stochasticLinearRegression, stochasticLogisticRegression, throwIf,
      toColumnTypeName, tokenizeQuery, toTypeName, transform, uptime, variantElement, variantType,
      version, visibleWidth""");

  /** They read nothing but their arguments. */
  private static final Set<String> TABLE_FUNCTIONS =
      names(
          """
      format, generate_series, generateRandom, generateSeries, null, numbers, numbers_mt, primes,
      SQLStandardValues, values, view, viewExplain, viewIfPermitted, zeros, zeros_mt""");

  /** The tables of {@code system} that say nothing of users' data, queries or the machine. */
  public static final Set<String> OPEN_TABLES =
      Set.of(
          "aggregate_function_combinators",
          "build_options",
          "codecs",
          "collations",
          "contributors",
          "data_type_families",
          "database_engines",
          "formats",
          "functions",
          "keywords",
          "licenses",
          "merge_tree_settings",
          "numbers",
          "numbers_mt",
          "one",
          "primes",
          "settings",
          "table_engines",
          "table_functions",
          "time_zones",
          "zeros",
          "zeros_mt");

  private final Set<String> refused = new HashSet<>();
  private final Set<String> refusedOfTables = new HashSet<>();
  private final Set<String> higherOrder = new HashSet<>();

  public AllowedFunctions(Engine engine) {
    String functions =
        """
        SELECT lower(called.name), meant.name, meant.categories, coalesce(meant.higher_order, 0)
        FROM system.functions AS called LEFT JOIN system.functions AS meant
        ON meant.name = if(called.alias_to = '', called.name, called.alias_to)""";
    for (List<Value> row : engine.rows(EngineCall.internal(), functions)) {
      if (!FUNCTIONS.contains(row.get(1).toString())
          && !CATEGORIES.contains(row.get(2).toString())) {
        refused.add(row.getFirst().toString());
      }
      if (row.getLast().equals(Value.of(1))) {
        higherOrder.add(row.getFirst().toString());
      }
    }
    for (List<Value> row :
        engine.rows(
            EngineCall.internal(), "SELECT lower(name), name FROM system.table_functions")) {
      if (!TABLE_FUNCTIONS.contains(row.getLast().toString())) {
        refusedOfTables.add(row.getFirst().toString());
      }
    }
  }

  /** A name that ClickHouse does not know is left to its own error. */
  public boolean refuses(String function) {
    return refused.contains(lowerCase(function)) || function.startsWith("__");
  }

  /** Whether a call is of a function or a table function that is not allowed. */
  public boolean refuses(Expression.Call call) {
    return refuses(call.name()) || refusedOfTables.contains(lowerCase(call.name()));
  }

  /** Whether it is an allowed table function, and no other function has its name. */
  static boolean makesRows(String function) {
    return !function.equalsIgnoreCase("format")
        && TABLE_FUNCTIONS.stream().anyMatch(function::equalsIgnoreCase);
  }

  /**
   * The calls below a node. A function that is passed in place of a lambda counts as one. So does a
   * type with arguments, in case ClickHouse should take it for a call.
   */
  public Stream<Expression.Call> calls(Node node) {
    return node.find(Node.class).mapMulti(this::addCalls);
  }

  private void addCalls(Node node, Consumer<Expression.Call> calls) {
    if (node instanceof TypeName type && type.arguments() != null) {
      calls.accept(new Expression.Call(type.span(), type.name(), List.of()));
    }
    if (node instanceof Expression.Call call) {
      calls.accept(call);
      if (higherOrder.contains(lowerCase(call.name()))
          && !call.arguments().isEmpty()
          && call.arguments().getFirst().bare() instanceof Expression.Name passed
          && (refuses(passed.last()) || !isTableFunction(passed.last()))) {
        calls.accept(new Expression.Call(passed.span(), passed.last(), List.of()));
      }
    }
  }

  /** Such a name is a column's where a lambda could stand. */
  private boolean isTableFunction(String name) {
    return refusedOfTables.contains(lowerCase(name)) || makesRows(name);
  }

  private static String lowerCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static Set<String> names(String list) {
    return Set.copyOf(Splitter.on(',').trimResults().splitToList(list));
  }
}
