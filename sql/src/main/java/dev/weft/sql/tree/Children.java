package dev.weft.sql.tree;

import com.google.common.graph.Traverser;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a node's children by reflection, so that no access check can miss a component that is added
 * later.
 */
final class Children {
  static final Traverser<Node> TRAVERSER = Traverser.forTree(Children::of);

  private static final ClassValue<List<Method>> ACCESSORS =
      new ClassValue<>() {
        @Override
        protected List<Method> computeValue(Class<?> type) {
          return Stream.of(type.getRecordComponents()).map(RecordComponent::getAccessor).toList();
        }
      };

  private Children() {}

  private static List<Node> of(Node node) {
    List<Node> children = new ArrayList<>();
    for (Method accessor : ACCESSORS.get(node.getClass())) {
      try {
        add(accessor.invoke(node), children);
      } catch (ReflectiveOperationException failure) {
        throw new LinkageError(accessor.toString(), failure);
      }
    }
    return children;
  }

  private static void add(@Nullable Object component, List<Node> children) {
    if (component instanceof Node child) {
      children.add(child);
    } else if (component instanceof List<?> items) {
      items.forEach(item -> add(item, children));
    }
  }
}
