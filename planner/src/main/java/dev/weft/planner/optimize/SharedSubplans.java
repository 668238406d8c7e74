package dev.weft.planner.optimize;

import static java.util.Objects.requireNonNull;

import dev.weft.block.type.Type;
import dev.weft.planner.estimate.Estimator;
import dev.weft.planner.logical.ColumnPruning;
import dev.weft.planner.logical.Relation;
import dev.weft.planner.logical.Relations;
import dev.weft.planner.logical.Renaming;
import dev.weft.planner.logical.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Common subplan elimination: finds the subplans that a query repeats, such as a CTE's, and has
 * each computed once. It runs after predicate pushdown, so uses that filter a CTE differently keep
 * their own, smaller copies; and before column pruning, which would make all uses differ.
 */
public final class SharedSubplans {
  /**
   * Shared rows wait in memory, and no runtime filter reaches their scans, so there must be clearly
   * fewer of them than were read.
   */
  private static final double MOST_OF_ROWS_READ = 0.5;

  /**
   * A subplan's canonical form: its variables renumbered, with their types, which variables'
   * equality ignores.
   */
  private record Form(Relation renamed, List<Type> types) {}

  private final Estimator estimator;
  private final Map<List<Long>, List<Relation>> byTables = new HashMap<>();
  private final IdentityHashMap<Relation, Form> forms = new IdentityHashMap<>();
  private final Map<Form, Integer> uses = new HashMap<>();
  private final Map<Form, Relation.Shared> firstUses = new HashMap<>();

  /** The shared subplans, each after those that it contains. */
  private final List<Relation.Shared> definitions = new ArrayList<>();

  private SharedSubplans(Estimator estimator) {
    this.estimator = estimator;
  }

  /** The plan with its repeats shared, and with only the columns that something reads. */
  public static Relation apply(Relation relation, List<Variable> needed, Estimator estimator) {
    SharedSubplans sharing = new SharedSubplans(estimator);
    sharing.collect(relation, false);
    sharing.byTables.values().stream()
        .filter(alike -> alike.size() > 1)
        .flatMap(List::stream)
        .filter(sharing::isWorthSharing)
        .forEach(candidate -> sharing.forms.put(candidate, form(candidate)));
    sharing.count(relation);
    return sharing.pruned(sharing.share(relation), needed);
  }

  /** A part of a tree of joins is left alone, since those are yet to be reordered. */
  private void collect(Relation relation, boolean belowJoin) {
    boolean join = relation instanceof Relation.Join;
    if (((join && !belowJoin)
            || relation instanceof Relation.Aggregate
            || relation instanceof Relation.Window)
        && !PartitioningEstimator.isReplicated(relation)
        && !Relations.readsWorkingRows(relation)) {
      byTables
          .computeIfAbsent(
              Relations.scans(relation).map(scan -> scan.table().id()).toList(),
              _ -> new ArrayList<>())
          .add(relation);
    }
    relation.inputs().forEach(input -> collect(input, join));
  }

  private boolean isWorthSharing(Relation relation) {
    return estimator.rows(relation)
        <= MOST_OF_ROWS_READ * Relations.scans(relation).mapToDouble(estimator::rows).sum();
  }

  private static Form form(Relation relation) {
    List<Type> types = new ArrayList<>();
    Renaming numbering =
        Renaming.ofAll(
            relation,
            variable -> {
              types.add(variable.type());
              // No other variable, such as a lambda's parameter, has a negative id.
              return new Variable(-types.size(), "", variable.type());
            });
    return new Form(numbering.in(relation), types);
  }

  /** What lies within a repeat is counted for its first use alone. */
  private void count(Relation relation) {
    Form form = forms.get(relation);
    if (form == null || uses.merge(form, 1, Integer::sum) == 1) {
      relation.inputs().forEach(this::count);
    }
  }

  private Relation share(Relation relation) {
    Form form = forms.get(relation);
    if (form == null || uses.getOrDefault(form, 0) < 2) {
      return Relations.mapInputs(relation, this::share);
    }
    Relation.Shared first = firstUses.get(form);
    if (first == null) {
      Relation definition = Relations.mapInputs(relation, this::share);
      first = new Relation.Shared(definitions.size(), Map.of(), definition);
      firstUses.put(form, first);
      definitions.add(first);
    }
    Map<Variable, Variable> columns = new LinkedHashMap<>();
    Iterator<Variable> inner = first.definition().outputs().iterator();
    relation.outputs().forEach(output -> columns.put(output, inner.next()));
    return new Relation.Shared(first.id(), columns, first.definition());
  }

  /** A definition keeps the columns that any of its uses reads. */
  private Relation pruned(Relation relation, List<Variable> needed) {
    Map<Integer, Set<Variable>> read = new HashMap<>();
    Relation result = noted(ColumnPruning.apply(relation, needed), read);
    Map<Integer, Relation> narrowed = new HashMap<>();
    for (Relation.Shared shared : definitions.reversed()) {
      Set<Variable> columns = read.get(shared.id());
      if (columns != null) {
        narrowed.put(shared.id(), noted(ColumnPruning.apply(shared.definition(), columns), read));
      }
    }
    return narrowed.isEmpty() ? result : linked(result, narrowed);
  }

  private static Relation noted(Relation relation, Map<Integer, Set<Variable>> read) {
    if (relation instanceof Relation.Shared shared) {
      read.computeIfAbsent(shared.id(), _ -> new HashSet<>()).addAll(shared.columns().values());
    }
    relation.inputs().forEach(input -> noted(input, read));
    return relation;
  }

  private static Relation linked(Relation relation, Map<Integer, Relation> narrowed) {
    return relation instanceof Relation.Shared shared
        ? new Relation.Shared(
            shared.id(),
            shared.columns(),
            linked(requireNonNull(narrowed.get(shared.id())), narrowed))
        : Relations.mapInputs(relation, input -> linked(input, narrowed));
  }
}
