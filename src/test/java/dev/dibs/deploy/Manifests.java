package dev.dibs.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;

/** Reads the files under deploy/. */
public final class Manifests {
  public static final Path SAM_TEMPLATE = Path.of("deploy/lambda/template.yaml");
  static final Path DOCKERFILE = Path.of("deploy/container/Dockerfile");
  static final Path SCALER = Path.of("deploy/keda/workers.yaml");
  static final Path COMPOSE = Path.of("deploy/container/compose.yaml");

  private Manifests() {}

  public static List<JsonNode> yaml(Path file) {
    List<JsonNode> documents = new ArrayList<>();
    ObjectMapper mapper = new ObjectMapper();
    new Yaml().loadAll(text(file)).forEach(document -> documents.add(mapper.valueToTree(document)));
    return documents;
  }

  static List<JsonNode> knative() {
    return files("deploy/knative").stream().flatMap(file -> yaml(file).stream()).toList();
  }

  static List<JsonNode> knative(String kind) {
    return knative().stream().filter(one -> one.get("kind").asText().equals(kind)).toList();
  }

  static List<Path> files(String folder) {
    try (Stream<Path> all = Files.walk(Path.of(folder))) {
      return all.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The first group of every match in the file. */
  static List<String> find(String regex, Path file) {
    return Pattern.compile(regex).matcher(text(file)).results().map(hit -> hit.group(1)).toList();
  }

  static String text(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
