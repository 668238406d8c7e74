package dev.weft.ittests.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ittests.Eventually;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The console in Debian's Chromium. Elements are named by CSS selectors. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;

  Browser(URI node, Path downloads) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary("/usr/bin/chromium")
            .addArguments(
                "--headless",
                "--no-sandbox",
                "--window-size=1440,1100",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            .setExperimentalOption(
                "prefs", Map.of("download.default_directory", downloads.toString()));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Path.of("/usr/bin/chromedriver").toFile())
                .build(),
            options);
    driver.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
    driver.get(node + "/console");
  }

  void click(String selector) {
    driver.findElement(By.cssSelector(selector)).click();
  }

  /** Clicks the element that has just this text. */
  void choose(String text) {
    driver
        .findElement(
            By.xpath("//*[normalize-space(text())='" + text + "' and not(ancestor::*[@hidden])]"))
        .click();
  }

  void select(String option) {
    driver.findElement(By.xpath("//option[text()='" + option + "']")).click();
  }

  void type(String selector, CharSequence... keys) {
    driver.findElement(By.cssSelector(selector)).sendKeys(keys);
  }

  /** Pastes it over the editor's text, since typing would close each bracket twice. */
  void write(String sql) {
    type(".cm-content", Keys.chord(Keys.CONTROL, "a"));
    driver.executeCdpCommand("Input.insertText", Map.of("text", sql));
  }

  /** Presses a button of the editor, and waits for the new answer. */
  void run(String button, String sql) throws Exception {
    List<String> before = values(".output", "element.dataset.run");
    write(sql);
    click(button);
    Eventually.until(
        "the answer comes",
        () ->
            values(".output", "element.dataset.run").stream()
                .anyMatch(id -> !id.isEmpty() && !before.contains(id)));
  }

  List<String> texts(String selector) {
    return values(selector, "element.textContent");
  }

  void await(String selector, String text) throws Exception {
    Eventually.until(
        selector + " shows " + text,
        () -> texts(selector).stream().anyMatch(shown -> shown.contains(text)));
  }

  /** Into {@code target/screenshots}, in both themes. */
  void photograph(String name) throws Exception {
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    for (int round = 0; round < 2; round++) {
      String theme = values("html", "element.dataset.theme").getFirst();
      Files.write(
          folder.resolve(name + "-" + theme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
      click("#theme");
      Eventually.until(
          "the theme changes", () -> !values("html", "element.dataset.theme").contains(theme));
    }
  }

  /** A JavaScript expression's value for each {@code element}. */
  List<String> values(String selector, String expression) {
    Object found =
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].map(element => "
                + expression
                + ")",
            selector);
    return ((List<?>) found).stream().map(String::valueOf).toList();
  }

  /** Fails if a script threw, or the page's policy had to block something. */
  @Override
  public void close() {
    try {
      assertThat(driver.manage().logs().get(LogType.BROWSER).getAll())
          .extracting(LogEntry::getMessage)
          .allMatch(message -> message.matches("http://127.0.0.1\\S+ - Failed to load resource.*"));
    } finally {
      driver.quit();
    }
  }
}
