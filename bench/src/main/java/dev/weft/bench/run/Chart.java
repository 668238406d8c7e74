package dev.weft.bench.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterators;
import com.google.common.xml.XmlEscapers;
import com.google.errorprone.annotations.FormatMethod;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Draws the times that {@link Results#writeJson} wrote as SVG: a row of dots for each query, on a
 * logarithmic axis.
 */
public final class Chart {
  private static final List<String> COLOURS =
      List.of(
          "#0072b2", "#56b4e9", "#009e73", "#000000", "#e69f00", "#cc79a7", "#d55e00", "#332288",
          "#999933");
  private static final int LEFT = 56;
  private static final int TOP = 44;
  private static final int ROW = 16;
  private static final int PLOT = 680;

  private final StringBuilder shapes = new StringBuilder();
  private final int leastPower;
  private final int powers;

  private Chart(DoubleSummaryStatistics times) {
    leastPower = (int) Math.floor(Math.log10(times.getMin()));
    powers = Math.max(1, (int) Math.ceil(Math.log10(times.getMax())) - leastPower);
  }

  public static String of(Path json) throws IOException {
    JsonNode seconds = new ObjectMapper().readTree(json.toFile()).path("seconds");
    DoubleSummaryStatistics times =
        seconds
            .valueStream()
            .flatMap(JsonNode::valueStream)
            .mapToDouble(JsonNode::asDouble)
            .filter(time -> time > 0)
            .summaryStatistics();
    if (times.getCount() == 0) {
      throw new WeftException(ErrorCode.BAD_ARGUMENTS, json + " has no times of queries");
    }
    return new Chart(times).draw(seconds);
  }

  private String draw(JsonNode seconds) {
    int bottom = TOP + ROW * seconds.size();
    for (int power = leastPower; power <= leastPower + powers; power++) {
      double x = x(Math.pow(10, power));
      add(
          "<path d='M%.1f %dV%d' stroke='#ccc'/><text x='%1$.1f' y='%d' text-anchor='middle'>%s s</text>",
          x,
          TOP - ROW / 2,
          bottom,
          bottom + ROW,
          BigDecimal.ONE.scaleByPowerOfTen(power).toPlainString());
    }
    int y = TOP;
    for (Map.Entry<String, JsonNode> query : seconds.properties()) {
      add(
          "<path d='M%d %dh%d' stroke='#eee'/><text x='8' y='%d'>%s</text>",
          LEFT, y, PLOT, y + 4, XmlEscapers.xmlContentEscaper().escape(query.getKey()));
      y += ROW;
    }
    Iterator<String> colours = Iterators.cycle(COLOURS);
    int legend = LEFT;
    for (TimedSystem system : TimedSystem.values()) {
      if (seconds.findValue(system.key()) != null) {
        String colour = colours.next();
        add(
            "<circle cx='%d' cy='16' r='4' fill='%s'/><text x='%d' y='20'>%s</text>",
            legend, colour, legend + 8, system.key());
        legend += 28 + 7 * system.key().length();
        dots(seconds, system, colour);
      }
    }
    return "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>\n<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>"
        .formatted(LEFT + PLOT + 32, bottom + 2 * ROW, shapes);
  }

  private void dots(JsonNode seconds, TimedSystem system, String colour) {
    int y = TOP;
    for (JsonNode query : seconds) {
      double time = query.path(system.key()).asDouble();
      if (time > 0) {
        add("<circle cx='%.1f' cy='%d' r='4' fill='%s' opacity='0.85'/>", x(time), y, colour);
      }
      y += ROW;
    }
  }

  private double x(double seconds) {
    return LEFT + PLOT * (Math.log10(seconds) - leastPower) / powers;
  }

  @FormatMethod
  private void add(String format, Object... arguments) {
    shapes.append(String.format(Locale.ROOT, format, arguments)).append('\n');
  }
}
