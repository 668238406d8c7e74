package dev.weft.catalog;

import dev.weft.block.Field;
import dev.weft.plan.outside.SourceFilter;
import dev.weft.plan.physical.SqlTemplate;
import java.util.List;
import java.util.function.Supplier;

/**
 * What one scan needs of its table. The conditions are simple ones that every wanted row passes,
 * for a kind that can ask for fewer rows.
 *
 * @param filters in the terms of an outside system
 * @param comparisons in those of ClickHouse
 */
public record TableRead(
    List<Field> columns,
    Supplier<List<SourceFilter>> filters,
    Supplier<List<SqlTemplate.Comparison>> comparisons) {}
