package dev.dibs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsLinksTest {
  private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
  private static final Pattern LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");

  @Test
  void everyRelativeLinkAndAnchorResolves() throws IOException {
    List<Path> pages = new ArrayList<>(pages(Path.of("docs"), 3));
    pages.addAll(pages(Path.of("."), 1));
    pages.addAll(pages(Path.of("src"), 3));
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      brokenLinks(page).forEach(link -> broken.add(page + " links to " + link));
    }
    assertThat(pages).hasSizeGreaterThan(20);
    assertThat(broken).isEmpty();
  }

  @Test
  void aMissingPageOrHeadingIsNoticed(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("b.md"), "# B\n## The `push` field, again\n```sh\n# code\n```\n");
    Files.writeString(
        folder.resolve("a.md"),
        """
        # A
        [1](b.md#the-push-field-again) [2](#a) [3](https://example.com/x) `f[4](x)`
        [5](c.md) [6](b.md#code) [7](#b)
        """);
    assertThat(brokenLinks(folder.resolve("a.md"))).containsExactly("c.md", "b.md#code", "#b");
  }

  private static List<Path> pages(Path folder, int depth) throws IOException {
    try (Stream<Path> files = Files.walk(folder, depth)) {
      return files.filter(file -> file.toString().endsWith(".md")).toList();
    }
  }

  private static List<String> brokenLinks(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (String link : found(LINK, prose(page).replaceAll("`[^`]*`", ""))) {
      String[] fileAndAnchor = link.split("#", 2);
      Path target = fileAndAnchor[0].isEmpty() ? page : page.resolveSibling(fileAndAnchor[0]);
      if (!Files.exists(target)
          || (fileAndAnchor.length == 2 && !anchors(target).contains(fileAndAnchor[1]))) {
        broken.add(link);
      }
    }
    return broken;
  }

  /** As GitHub makes them. */
  private static List<String> anchors(Path page) throws IOException {
    return found(HEADING, prose(page)).stream()
        .map(
            heading ->
                heading
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N} _-]", "")
                    .replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
  }

  private static List<String> found(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }
}
