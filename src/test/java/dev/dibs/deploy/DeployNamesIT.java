package dev.dibs.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every setting, file, path and event type that deploy/ names is one that Dibs has. */
class DeployNamesIT {
  private final JsonNode compose = Manifests.yaml(Manifests.COMPOSE).get(0).at("/services/dibs");

  @Test
  void everySettingIsOneThatTheProgramReads() {
    List<String> named = new ArrayList<>(Manifests.find("(?m)^ENV (\\w+)=", Manifests.DOCKERFILE));
    compose.get("environment").fieldNames().forEachRemaining(named::add);
    JsonNode template = Manifests.yaml(Manifests.SAM_TEMPLATE).get(0);
    template.findValue("Variables").fieldNames().forEachRemaining(named::add);
    for (JsonNode service : Manifests.knative("Service")) {
      service.findValues("env").forEach(env -> named.addAll(Trees.texts(env, "name")));
    }
    Stream.concat(
            Manifests.files("deploy").stream(), Stream.of(Path.of("docs/operating/deploy.md")))
        .forEach(file -> named.addAll(Manifests.find("\\b(DIBS_(?!TEST_)[A-Z_]+)", file)));
    String source =
        Manifests.files("src/main/java").stream().map(Manifests::text).collect(joining());

    assertThat(named).contains("DATABASE_URL", "DIBS_HOST", "DIBS_AUTH", "DIBS_PUSH_ALLOW");
    assertThat(named.stream().filter(setting -> !reads(source, setting))).isEmpty();
  }

  private static boolean reads(String source, String setting) {
    String property = setting.toLowerCase(Locale.ROOT).replaceFirst("_", ".").replace('_', '-');
    // Or as a method of a @ConfigMapping.
    String mapped = "(?i)\\b(" + setting.replace("DIBS_", "").replace("_", "") + ")\\(\\);";
    return source.contains('"' + setting + '"')
        || Pattern.compile(mapped).matcher(source).find()
        || source.contains('"' + property + '"')
        || Manifests.text(Path.of("src/main/resources/application.properties"))
            .contains("${" + property + "}");
  }

  @Test
  void theImageIsBuiltFromFilesThatExistAndTakesTheBinaryThatTheBuildMakes() {
    Path context = Manifests.COMPOSE.resolveSibling(compose.at("/build/context").asText());
    assertThat(context.resolve(compose.at("/build/dockerfile").asText()).normalize())
        .isEqualTo(Manifests.DOCKERFILE);
    assertThat(Manifests.find("COPY --chown=\\S+ (.*) \\S+", Manifests.DOCKERFILE))
        .isNotEmpty()
        .flatMap(sources -> List.of(sources.split(" ")))
        .allSatisfy(source -> assertThat(context.resolve(source)).exists());

    Path binary = Path.of(Program.path().toString().replaceFirst("\\.jar$", ""));
    assertThat(Manifests.find("COPY --from=build /code/(\\S+)", Manifests.DOCKERFILE))
        .containsExactly("target/" + binary.getFileName());
    assertThat(Manifests.find("ENTRYPOINT \\[\"([^\"]+)\"", Manifests.DOCKERFILE))
        .isEqualTo(Manifests.find("COPY --from=build \\S+ (\\S+)", Manifests.DOCKERFILE));
  }

  @Test
  void everyKnativeReferenceLeadsToAResourceInTheFolder() {
    List<JsonNode> resources = Manifests.knative();
    List<String> defined =
        resources.stream().map(one -> identify(one, one.at("/metadata/name"))).toList();
    JsonNode secret = Manifests.knative("Secret").get(0);
    JsonNode all = Trees.arr(resources.toArray());

    assertThat(all.findValues("ref"))
        .isNotEmpty()
        .allSatisfy(ref -> assertThat(defined).contains(identify(ref, ref.get("name"))));
    assertThat(all.findValuesAsText("broker"))
        .containsOnly(Manifests.knative("Broker").get(0).at("/metadata/name").asText());
    assertThat(all.findValues("secretKeyRef"))
        .isNotEmpty()
        .allMatch(ref -> ref.get("name").equals(secret.at("/metadata/name")))
        .allMatch(ref -> secret.get("stringData").has(ref.get("key").asText()));
  }

  private static String identify(JsonNode resource, JsonNode name) {
    return resource.get("apiVersion") + " " + resource.get("kind") + " " + name;
  }

  @Test
  void aKnativeServiceWithoutKeysHasNoRouteFromOutside() {
    assertThat(Manifests.knative("Service"))
        .filteredOn(service -> !service.toString().contains("DIBS_API_KEYS"))
        .isNotEmpty()
        .allMatch(
            service ->
                service
                    .at("/metadata/labels/networking.knative.dev~1visibility")
                    .asText()
                    .equals("cluster-local"));
  }

  @Test
  void everyContainersHeapAndBuffersFitItsMemory() {
    assertFits(Manifests.find("ENTRYPOINT (.*)", Manifests.DOCKERFILE).get(0), "512m");
    assertFits(compose.get("command").toString(), compose.get("mem_limit").asText());
    assertThat(dibsContainers())
        .hasSize(2)
        .allSatisfy(
            one ->
                assertFits(
                    one.get("args").toString(), one.at("/resources/limits/memory").asText()));
  }

  private static void assertFits(String flags, String limit) {
    List<Integer> megabytes =
        Pattern.compile("(?:-Xmx|-XX:MaxDirectMemorySize=)(\\d+)m")
            .matcher(flags)
            .results()
            .map(flag -> Integer.parseInt(flag.group(1)))
            .toList();
    int program = 100;
    assertThat(megabytes).hasSize(2);
    assertThat(megabytes.get(0) + megabytes.get(1) + program)
        .isLessThanOrEqualTo(Integer.parseInt(limit.replaceFirst("(m|Mi)$", "")));
  }

  @Test
  void knativeGivesEachProbeTimeToAskTheDatabase() {
    assertThat(dibsContainers())
        .isNotEmpty()
        .allMatch(one -> one.at("/readinessProbe/periodSeconds").asInt() > 0)
        .allMatch(one -> one.at("/readinessProbe/timeoutSeconds").asInt() >= 2);
  }

  private static List<JsonNode> dibsContainers() {
    return Manifests.knative("Service").stream()
        .map(service -> service.at("/spec/template/spec/containers/0"))
        .filter(container -> container.get("image").asText().contains("/dibs:"))
        .toList();
  }

  @Test
  void everyProbeAnswers() {
    assertThat(Trees.arr(Manifests.knative("Service").toArray()).findValues("httpGet"))
        .hasSize(4)
        .allSatisfy(probe -> Shared.a().get(probe.get("path").asText()).ok());
  }

  @Test
  void thePingOfThePingSourceIsATick() {
    JsonNode ping = Manifests.knative("PingSource").get(0).get("spec");

    Reply reply =
        sender("dev.knative.sources.ping", ping.get("contentType").asText())
            .request("POST", ping.at("/sink/uri").asText(), bytes(ping.get("data").asText()));

    assertThat(reply.ok().has("nextDueAt")).isTrue();
  }

  @Test
  void whatEachTriggerDeliversBecomesAJob() {
    assertThat(Manifests.knative("Trigger"))
        .isNotEmpty()
        .allSatisfy(
            trigger -> {
              String marker = Shared.name("trigger");
              String path = trigger.at("/spec/subscriber/uri").asText("/");
              Reply reply =
                  sender(trigger.at("/spec/filter/attributes/type").asText(), "application/json")
                      .request("POST", path, bytes(Trees.obj("queue", marker, "payload", marker)));

              assertThat(reply.status()).as("%s", reply).isEqualTo(202);
              String jobs = "select count(*) from dibs.job where strpos(payload::text, ?) > 0";
              assertThat(Shared.database().number(jobs, '"' + marker + '"')).isEqualTo(1);
              assertThat(trigger.at("/spec/delivery").has("deadLetterSink")).isTrue();
            });
  }

  @Test
  void theScalersQueryAddsUpTheDueAndTheRunningJobs() {
    TestQueue queue = TestQueue.create();
    queue.fill(5);
    queue.enqueue("delay", "1h");
    queue.complete(queue.claimOne());
    queue.claimOne();
    Metrics metrics = Metrics.of(Shared.b());
    String query = Manifests.yaml(Manifests.SCALER).get(0).findValue("query").asText();

    double sum = 0;
    for (String term : query.replace("emails", queue.name()).split(" \\+ ", -1)) {
      Matcher series = Pattern.compile("max\\((\\w+)\\{(.*)\"}\\)").matcher(term);
      assertThat(series.matches()).as(term).isTrue();
      sum += metrics.value(series.group(1), series.group(2).split("=\"|\",", -1));
    }
    assertThat(sum).isEqualTo(4);
  }

  private static Client sender(String type, String contentType) {
    return Shared.a()
        .withHeader("ce-specversion", "1.0")
        .withHeader("ce-source", "/knative")
        .withHeader("ce-id", Shared.name("event"))
        .withHeader("ce-type", type)
        .withHeader("Content-Type", contentType);
  }

  private static byte[] bytes(Object text) {
    return text.toString().getBytes(UTF_8);
  }
}
