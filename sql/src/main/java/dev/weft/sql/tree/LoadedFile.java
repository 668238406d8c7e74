package dev.weft.sql.tree;

import dev.weft.block.collation.CharacterSet;
import java.util.List;

/**
 * What MySQL's LOAD DATA LOCAL INFILE says of its file. The separators are in the form of {@link
 * dev.weft.sql.RawBytes}.
 *
 * @param quote what may enclose a field; or empty
 * @param escape what escapes the next character; or empty
 * @param fields for each field of a line, a column or a name with an {@code @}; empty for all
 *     columns
 * @param assignments those after SET
 */
public record LoadedFile(
    String path,
    CharacterSet characterSet,
    String fieldEnd,
    String quote,
    String escape,
    String lineStart,
    String lineEnd,
    long skippedLines,
    List<String> fields,
    List<Ddl.ColumnValue> assignments)
    implements InsertHead.Source {}
