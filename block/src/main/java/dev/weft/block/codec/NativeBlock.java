package dev.weft.block.codec;

import dev.weft.block.Block;
import dev.weft.block.Field;
import java.util.List;

/** A block with the names and types that it was sent under. */
public record NativeBlock(List<Field> fields, Block block) {}
