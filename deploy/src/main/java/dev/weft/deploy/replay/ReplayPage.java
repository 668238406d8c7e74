package dev.weft.deploy.replay;

import com.google.common.html.HtmlEscapers;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A replay's report as one HTML page, which loads nothing and runs no script. */
public final class ReplayPage {

  private ReplayPage() {}

  public static String of(ReplayReport report) {
    return """
    <!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <title>Weft on %1$s</title>
    <style>
    :root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
    body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
    div { overflow-x: auto }
    table { border-collapse: collapse; width: 100%% }
    th, td { padding: .45rem .7rem; border-top: 1px solid #8884; text-align: right; vertical-align: top; white-space: nowrap }
    :is(th, td):nth-child(n+6) { text-align: left }
    td:last-child { white-space: normal; min-width: 20rem; width: 100%% }
    pre { margin: 0; max-height: 12rem; overflow: auto; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 13px }
    td p { margin: .3rem 0 0; opacity: .75 }
    .fault { color: #d1242f; font-weight: 600 }
    </style>
    <h1>Weft on %1$s</h1>
    %2$s
    <h2>Queries</h2>
    <p>Each time is the better of two runs of the shape's costliest text.</p>
    <div><table>
    <tr><th>#<th>Runs<th>ClickHouse<th>Weft<th>Ratio<th>Result<th>Query
    %3$s
    </table></div>
    <h2>Sharding keys</h2>
    %4$s
    </html>
    """
        .formatted(
            text(report.cluster()),
            paragraphs(report.summary()),
            IntStream.range(0, report.outcomes().size())
                .mapToObj(index -> row(index + 1, report.outcomes().get(index)))
                .collect(Collectors.joining("\n")),
            paragraphs(
                report.advice().isEmpty()
                    ? List.of("No table was shuffled by columns of its own.")
                    : report.advice()));
  }

  private static String row(int number, Outcome outcome) {
    Duration theirs = outcome.onClickHouse();
    Duration ours = outcome.onWeft();
    return String.format(
        Locale.ROOT,
        "<tr><td>%d<td>%,d<td>%s<td>%s<td>%s<td%s>%s<td><pre>%s</pre>%s",
        number,
        outcome.shape().runs(),
        ReplayReport.seconds(theirs),
        ReplayReport.seconds(ours),
        theirs == null || ours == null
            ? ""
            : String.format(
                Locale.ROOT, "%.2f", (double) ours.toNanos() / (double) theirs.toNanos()),
        outcome.verdict().isFault() ? " class=\"fault\"" : "",
        outcome.verdict().label,
        text(outcome.shape().example().sql().strip()),
        paragraphs(outcome.detail().isEmpty() ? List.of() : List.of(outcome.detail())));
  }

  private static String paragraphs(List<String> lines) {
    return lines.stream()
        .map(line -> "<p>" + text(line) + "</p>")
        .collect(Collectors.joining("\n"));
  }

  private static String text(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }
}
