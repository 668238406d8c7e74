package dev.weft.planner.validate;

import static java.util.Objects.requireNonNull;

import dev.weft.block.Field;
import dev.weft.block.error.ErrorCode;
import dev.weft.catalog.Catalog;
import dev.weft.catalog.Table;
import dev.weft.catalog.TableKind;
import dev.weft.catalog.View;
import dev.weft.plan.physical.JoinKind;
import dev.weft.planner.desugar.ArrayJoin;
import dev.weft.planner.desugar.Desugarer;
import dev.weft.planner.desugar.MatchingJoin;
import dev.weft.planner.desugar.TableName;
import dev.weft.planner.resolved.Form;
import dev.weft.planner.resolved.From;
import dev.weft.planner.resolved.Query;
import dev.weft.planner.resolved.SourceLocation;
import dev.weft.planner.resolved.Term;
import dev.weft.sql.Dialect;
import dev.weft.sql.parser.Parser;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.Resources;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlValidatorException;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql.validate.SqlWithItemTableRef;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's validator, which builds a query's scopes, finds its tables and CTEs, and checks its
 * column lists and set operations. Each SELECT that it reaches is turned into a {@link
 * Query.Select}.
 */
public final class QueryValidator extends SqlValidatorImpl {
  private static final RelDataTypeFactory TYPES = new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT);
  private static final Config CONFIG =
      Config.DEFAULT.withEmbeddedQuery(true).withTypeCoercionEnabled(false);
  private static final SqlOperatorTable SET_OPERATORS =
      SqlOperatorTables.of(
          SqlStdOperatorTable.UNION,
          SqlStdOperatorTable.UNION_ALL,
          SqlStdOperatorTable.INTERSECT,
          SqlStdOperatorTable.INTERSECT_ALL,
          SqlStdOperatorTable.EXCEPT,
          SqlStdOperatorTable.EXCEPT_ALL);
  private static final int MOST_SOURCES = 100_000;
  private static final int MOST_VIEW_NESTING = 100;

  private final String sql;
  private final String database;
  private final Catalog catalog;
  private final AtomicInteger sourceIds;
  private final int viewDepth;
  private final IdentityHashMap<SqlNode, Query> queries = new IdentityHashMap<>();
  private final Sources sources = new Sources();

  /** The CTEs that read themselves, and their ids. */
  private final IdentityHashMap<SqlWithItem, Integer> recursions = new IdentityHashMap<>();

  private QueryValidator(
      String sql, String database, Catalog catalog, AtomicInteger sourceIds, int viewDepth) {
    super(SET_OPERATORS, CatalogSchema.reader(catalog, database, TYPES), TYPES, CONFIG);
    this.sql = sql;
    this.database = database;
    this.catalog = catalog;
    this.sourceIds = sourceIds;
    this.viewDepth = viewDepth;
  }

  /**
   * Validates what {@link Desugarer} made of the text, where a table's database is by default this
   * one.
   */
  public static Query validate(SqlNode query, String sql, String database, Catalog catalog) {
    return new QueryValidator(sql, database, catalog, new AtomicInteger(), 0).run(query);
  }

  private Query run(SqlNode query) {
    return queryOf(validate(query));
  }

  /** Validates a subquery, in the scope that Calcite registered for it. */
  Query subquery(SqlNode query, SqlValidatorScope scope) {
    validateQuery(query, scope, getUnknownType());
    return queryOf(query);
  }

  private Query queryOf(SqlNode node) {
    if (node.getKind() == SqlKind.LATERAL) {
      return queryOf(((SqlCall) node).operand(0));
    }
    if (node instanceof SqlWith with) {
      return queryOf(with.body);
    }
    if (node.isA(SqlKind.SET_QUERY)) {
      SqlCall call = (SqlCall) node;
      return new Query.SetOperation(
          Query.Operator.valueOf(node.getKind().name()),
          ((SqlSetOperator) call.getOperator()).isAll(),
          queryOf(call.operand(0)),
          queryOf(call.operand(1)),
          place(node));
    }
    return requireNonNull(queries.get(node));
  }

  /** The parser's trees need none. */
  @Override
  protected SqlNode performUnconditionalRewrites(SqlNode node, boolean underFrom) {
    return node;
  }

  @Override
  protected void validateSelect(SqlSelect select, RelDataType targetRowType) {
    Query resolved = resolve(select, getWhereScope(select));
    queries.put(select, resolved);
    namespace(select).setType(CatalogSchema.rowType(TYPES, resolved.names()));
  }

  private Query resolve(SqlSelect select, SqlValidatorScope scope) {
    if (select.getSelectList().getFirst() instanceof Term call
        && call.form() instanceof Form.Generator(Query.Generated.Kind kind, List<Field> columns)) {
      return new Query.Generated(
          kind, withoutAliases(call, scope, null).operands(), columns, call.place());
    }
    SqlNode from = select.getFrom();
    return new SelectResolver(this, sources, scope, select, from == null ? null : from(from, scope))
        .resolve();
  }

  private Term withoutAliases(Term term, SqlValidatorScope scope, Sources.@Nullable Clause from) {
    return new TermResolver(this, sources, scope, from, (_, column, _) -> column).resolve(term);
  }

  private Sources.Clause from(SqlNode node, SqlValidatorScope scope) {
    if (node instanceof SqlJoin join) {
      return join(join);
    }
    validateFrom(node, getUnknownType(), scope);
    SqlNode bare = SqlUtil.stripAs(node);
    SqlValidatorNamespace namespace = namespace(node);
    List<String> names = namespace.getRowType().getFieldNames();
    int id = sourceIds.incrementAndGet();
    if (id > MOST_SOURCES) {
      throw place(node)
          .error(ErrorCode.LIMIT_EXCEEDED, "The query reads more than " + MOST_SOURCES + " tables");
    }
    From from =
        bare instanceof TableName name ? named(id, name) : new From.Derived(id, queryOf(bare));
    List<String> alias =
        bare instanceof TableName name && bare.equals(node)
            ? List.of(
                from instanceof From.Stored stored ? stored.table().database() : database,
                name.names.getLast())
            : List.of(SqlValidatorUtil.alias(node, id));
    return sources.add(namespace, id, alias, names, from, place(node));
  }

  private From named(int id, TableName name) {
    SqlValidatorNamespace target = namespace(name).resolve();
    SqlValidatorTable table = target.getTable();
    CatalogSchema.Entry entry = table == null ? null : table.unwrap(CatalogSchema.Entry.class);
    if (entry instanceof CatalogSchema.TableEntry stored) {
      return new From.Stored(
          id, stored.table, stored.columns, name.merged(), sample(name, stored.table));
    }
    if (name.merged() || !name.sample().isEmpty()) {
      throw place(name)
          .error(
              ErrorCode.BAD_ARGUMENTS,
              (name.merged() ? "FINAL" : "SAMPLE") + " must follow a table, not a view or a CTE");
    }
    if (entry instanceof CatalogSchema.ViewEntry view) {
      return new From.Derived(id, expand(view.view, place(name)));
    }
    return target.getNode() instanceof SqlWithItemTableRef itself
        ? new From.WorkingRows(
            id, recursions.computeIfAbsent(itself.getWithItem(), _ -> sourceIds.incrementAndGet()))
        : new From.Derived(id, commonTable((SqlWithItem) requireNonNull(target.getNode())));
  }

  /**
   * Only a table that ClickHouse stores has FINAL, and only such a table can have a sampling key.
   */
  private String sample(TableName name, Table table) {
    if (!name.sample().isEmpty() && !table.kind().supports(TableKind.Pushdown.FINAL)) {
      throw place(name).error(ErrorCode.BAD_ARGUMENTS, "SAMPLE needs a table with SAMPLE BY");
    }
    return name.sample();
  }

  private Query commonTable(SqlWithItem item) {
    Query query = queryOf(item.query);
    Integer id = recursions.get(item);
    return id != null && query instanceof Query.SetOperation union
        ? new Query.Recursive(id, union.all(), union.left(), union.right(), place(item))
        : query;
  }

  private Query expand(View view, SourceLocation place) {
    if (view.dialect() == Dialect.CLICKHOUSE) {
      return new Query.Foreign(view);
    }
    if (viewDepth == MOST_VIEW_NESTING) {
      throw place.error(
          ErrorCode.LIMIT_EXCEEDED,
          "The view "
              + view.name()
              + " uses itself, or views nested more than "
              + MOST_VIEW_NESTING
              + " deep");
    }
    Query query =
        new QueryValidator(view.sql(), view.database(), catalog, sourceIds, viewDepth + 1)
            .run(Desugarer.desugar(Parser.query(view.sql(), view.dialect())).query());
    if (query.names().size() != view.columns().size()) {
      throw place.error(
          ErrorCode.BAD_ARGUMENTS,
          "The view "
              + view.name()
              + " no longer has the columns that it was made with; create it again");
    }
    return new Query.Written(query, view.dialect());
  }

  private Sources.Clause join(SqlJoin join) {
    SqlValidatorScope scope = getJoinScope(join);
    Sources.Clause left = from(join.getLeft(), scope);
    JoinKind kind = JoinKind.valueOf(join.getJoinType().name());
    if (join instanceof ArrayJoin arrayJoin) {
      SqlSelect arrays = arrayJoin.arrays();
      List<Term> items = ArrayItems.expand(arrays.getSelectList(), left);
      arrays.setSelectList(new SqlNodeList(items, arrays.getParserPosition()));
      return sources.joinArrays(left, from(join.getRight(), scope), items, kind == JoinKind.LEFT);
    }
    Sources.Clause right = from(join.getRight(), scope);
    if (join instanceof MatchingJoin matching) {
      return matched(matching, kind, left, right, scope);
    }
    SqlNode condition = join.getCondition();
    if (condition instanceof SqlNodeList names) {
      return sources.joinUsing(kind, left, right, SqlIdentifier.simpleNames(names), place(join));
    }
    if (join.isNatural()) {
      return sources.joinUsing(kind, left, right, Sources.commonNames(left, right), place(join));
    }
    Sources.Clause joined = Sources.join(kind, left, right, null, place(join));
    return condition == null
        ? joined
        : Sources.join(
            kind, left, right, withoutAliases((Term) condition, scope, joined), place(join));
  }

  /** After a SEMI or an ANTI JOIN, only the main side's columns are in scope. */
  private Sources.Clause matched(
      MatchingJoin join,
      JoinKind kind,
      Sources.Clause left,
      Sources.Clause right,
      SqlValidatorScope scope) {
    From.Strictness strictness = join.strictness();
    Sources.Clause both = Sources.join(kind, left, right, null, place(join));
    List<String> using =
        join.getCondition() instanceof SqlNodeList names
            ? SqlIdentifier.simpleNames(names)
            : List.of();
    Term condition =
        join.getCondition() instanceof Term on
            ? withoutAliases(on, scope, both)
            : Sources.usingCondition(
                left,
                right,
                using,
                strictness == From.Strictness.ASOF ? "greaterOrEquals" : "equals",
                place(join));
    Sources.Clause main = kind == JoinKind.RIGHT ? right : left;
    Sources.Clause other = kind == JoinKind.RIGHT ? left : right;
    From from = new From.Matched(strictness, kind, left.from(), right.from(), condition);
    if (strictness == From.Strictness.SEMI || strictness == From.Strictness.ANTI) {
      sources.hide(other);
      return new Sources.Clause(from, main.sources(), main.columns());
    }
    return new Sources.Clause(
        from, both.sources(), sources.joinUsing(kind, left, right, using, place(join)).columns());
  }

  private SqlValidatorNamespace namespace(SqlNode node) {
    return requireNonNull(getNamespace(node));
  }

  private SourceLocation place(SqlNode node) {
    return new SourceLocation(sql, Math.max(0, node.getParserPosition().getColumnNum() - 1));
  }

  /** Throws Weft's own error, where Calcite would throw what this returns. */
  @Override
  public CalciteContextException newValidationError(
      SqlNode node, Resources.ExInst<SqlValidatorException> error) {
    if (node instanceof TableName name) {
      place(node)
          .locating(
              () ->
                  catalog.table(
                      name.isSimple() ? database : name.names.getFirst(), name.names.getLast()));
    }
    throw place(node).error(ErrorCode.BAD_ARGUMENTS, error.str().replace(" ANY", ""));
  }
}
