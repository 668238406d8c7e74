package dev.weft.deploy.config;

import com.sun.management.OperatingSystemMXBean;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Amounts of memory. */
public final class Sizes {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,7}) ?([kmgt])(ib)?");

  private Sizes() {}

  /** Reads text such as {@code 512m} or {@code 2 GiB}. The error names what it was given for. */
  public static long parse(String what, String text) {
    Matcher size = SIZE.matcher(text);
    if (size.matches()) {
      int shift = 10 * ("kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1);
      long bytes = Long.parseLong(size.group(1)) << shift;
      if (bytes > 0) {
        return bytes;
      }
    }
    throw new WeftException(
        ErrorCode.BAD_ARGUMENTS, what + " takes a size such as 512m or 2g, not '" + text + "'");
  }

  /** In whole MiB, as both {@link #parse} and the JVM read it. */
  public static String format(long bytes) {
    return (bytes >> 20) + "m";
  }

  /** The machine's memory, or its container's. */
  public static long machineMemory() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }
}
