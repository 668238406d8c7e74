package dev.weft.plan.outside;

import dev.weft.block.Field;
import java.util.List;

/**
 * What one scan asks of an outside table.
 *
 * @param declared all of the table's columns
 * @param wanted the names of those that the scan reads
 */
public record SourceRead(
    Source source,
    String shownName,
    List<Field> declared,
    List<String> wanted,
    List<SourceFilter> filters) {}
