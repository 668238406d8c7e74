package dev.weft.ittests.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Programs that the long suites install once, in the user's cache folder. */
public final class Installed {
  private static final Path CACHE =
      Path.of(
          System.getenv()
              .getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
          "weft");

  private Installed() {}

  /** Gives the folder of an environment with these packages. */
  public static Path fromCondaForge(String name, List<String> packages) throws Exception {
    Path home = CACHE.resolve(name);
    return once(
        home,
        Stream.concat(
                Stream.of(
                    "micromamba", "create", "-y", "-q", "-p", home.toString(), "-c", "conda-forge"),
                packages.stream())
            .toList());
  }

  /** Gives the folder that has the artifact's file. */
  static Path fromMavenCentral(String name, String artifact) throws Exception {
    Path home = CACHE.resolve(name);
    return once(
        home,
        List.of(
            "mvn",
            "-B",
            "-q",
            "-N",
            "dependency:copy",
            "-Dartifact=" + artifact,
            "-DoutputDirectory=" + home));
  }

  private static Path once(Path home, List<String> command) throws Exception {
    Path mark = home.resolve("installed");
    if (!Files.exists(mark)) {
      Daemon.run(command);
      Files.createFile(mark);
    }
    return home;
  }

  /**
   * Gives the folder into which a package of Debian's is unpacked. Installing it would start a
   * service.
   */
  static Path fromDebian(String name) throws Exception {
    Path home = Files.createDirectories(CACHE.resolve(name));
    return once(
        home,
        List.of(
            "sh",
            "-c",
            "cd \"$0\" && apt-get download \"$1\" && dpkg -x ./*.deb .",
            home.toString(),
            name));
  }
}
