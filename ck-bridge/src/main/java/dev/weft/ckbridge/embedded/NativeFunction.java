package dev.weft.ckbridge.embedded;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** A C function. Its arguments are boxed, which is nothing beside the block that a call moves. */
final class NativeFunction {
  private final MethodHandle handle;

  /** A null result is {@code void}. */
  NativeFunction(
      SymbolLookup library, String name, @Nullable MemoryLayout result, MemoryLayout... arguments) {
    this(
        library,
        name,
        result == null
            ? FunctionDescriptor.ofVoid(arguments)
            : FunctionDescriptor.of(result, arguments));
  }

  NativeFunction(
      SymbolLookup library, String name, FunctionDescriptor signature, Linker.Option... options) {
    handle =
        Linker.nativeLinker()
            .downcallHandle(library.findOrThrow(name), signature, options)
            .asSpreader(Object[].class, signature.argumentLayouts().size())
            .asType(MethodType.methodType(Object.class, Object[].class));
  }

  Object call(Object... arguments) {
    try {
      return (Object) handle.invokeExact(arguments);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
