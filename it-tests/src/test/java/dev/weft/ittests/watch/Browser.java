package dev.weft.ittests.watch;

import static java.util.Objects.requireNonNull;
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
import org.openqa.selenium.WindowType;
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
            By.xpath(
                "//*[not(self::title or self::h1) and normalize-space(text())='"
                    + text
                    + "' and not(ancestor::*[@hidden])]"))
        .click();
  }

  /** Chooses an option of the list that has this name. */
  void select(String list, String option) {
    driver
        .findElement(By.xpath("//select[@name='" + list + "']/option[text()='" + option + "']"))
        .click();
  }

  /** The tab's database, dialect and engine. */
  List<String> context() {
    return values(
        ".workbench .tools :is(select, .switch [aria-pressed=true])",
        "element.value || element.textContent");
  }

  /** The editor's lines. */
  String script() {
    return String.join("\n", texts(".cm-line"));
  }

  void reload() {
    driver.navigate().refresh();
  }

  /** Opens the console in another window, and gives what goes back to this one. */
  Runnable openWindow() {
    String first = driver.getWindowHandle();
    String address = requireNonNull(driver.getCurrentUrl());
    driver.switchTo().newWindow(WindowType.WINDOW).get(address);
    return () -> driver.switchTo().window(first);
  }

  void logIn(String user, String password) {
    type("[name=user]", Keys.chord(Keys.CONTROL, "a"), user);
    type("[name=password]", Keys.chord(Keys.CONTROL, "a"), password, Keys.ENTER);
  }

  /** All that the page has in the storage that outlasts a window. */
  String storage() {
    return values("html", "JSON.stringify(localStorage)").getFirst();
  }

  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Makes the page's requests fail whose URLs match one of the patterns, and no others. */
  void block(String... patterns) {
    driver.executeCdpCommand("Network.enable", Map.of());
    driver.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of(patterns)));
  }

  void type(String selector, CharSequence... keys) {
    driver.findElement(By.cssSelector(selector)).sendKeys(keys);
  }

  /** Pastes it over the editor's text, since typing would close each bracket twice. */
  void write(String sql) {
    type(".cm-content", Keys.chord(Keys.CONTROL, "a"));
    driver.executeCdpCommand("Input.insertText", Map.of("text", sql));
  }

  /** Writes a text, presses a button of the editor, and waits for the new answer. */
  void run(String button, String sql) throws Exception {
    write(sql);
    press(button);
  }

  /** The same with all of the text selected. */
  void runAll(String sql) throws Exception {
    write(sql);
    type(".cm-content", Keys.chord(Keys.CONTROL, "a"));
    press("#run");
  }

  void press(String button) throws Exception {
    List<String> before = values(".output", "element.dataset.run");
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
    try {
      Eventually.until(
          selector + " shows " + text,
          () -> texts(selector).stream().anyMatch(shown -> shown.contains(text)));
    } catch (AssertionError late) {
      throw new AssertionError(
          selector
              + " does not show "
              + text
              + " in: "
              + values("body", "element.innerText.replace(/\\s+/g, ' ')"),
          late);
    }
  }

  /** Into {@code target/screenshots}, in both themes. */
  void photograph(String name) throws Exception {
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    // The login form has no switch for them.
    boolean switches = !texts("#theme").isEmpty();
    for (int round = 0; round < 2; round++) {
      String theme = values("html", "element.dataset.theme").getFirst();
      Files.write(
          folder.resolve(name + "-" + theme + ".png"), driver.getScreenshotAs(OutputType.BYTES));
      if (!switches) {
        return;
      }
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
