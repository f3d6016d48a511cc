package dev.dibs.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.OutsideTool;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Each file under deploy/ passes an offline check, and the same file with a slip in it fails. */
class DeployValidationIT {
  @Test
  void theDockerfileCopiesEverySourceOfTheDefaultBuild() throws IOException {
    String pom = Files.readString(Path.of("pom.xml"));
    List<String> copied = Manifests.find("COPY \\S+ (src\\S*) ", Manifests.DOCKERFILE);
    assertThat(
            Pattern.compile("<(?:source|directory)>(src/[^<]+)<")
                .matcher(
                    // The image's build has no tests.
                    pom.substring(0, pom.indexOf("<profiles>"))
                        .replaceAll("(?s)<goal>add-test-source.*?</execution>", ""))
                .results()
                .map(folder -> folder.group(1)))
        .isNotEmpty()
        .allMatch(folder -> copied.stream().anyMatch(folder::startsWith), "is among " + copied);
  }

  @Test
  void theDockerfilePassesItsLinter() throws IOException {
    OutsideTool node = OutsideTool.NODE.require("the Dockerfile's lint");
    Function<String, Program.Run> lint =
        file -> node.run("src/test/tools/node_modules/.bin/dockerfile-utils", "lint", file);

    assertThat(passes(lint, Manifests.DOCKERFILE)).isBlank();
    failsWithSlip(lint, Manifests.DOCKERFILE, "EXPOSE 8080", "EXPOSE http");
  }

  @Test
  void composeAcceptsItsFile() throws IOException {
    OutsideTool compose = OutsideTool.COMPOSE.require("the Compose file's check");
    Map<String, String> secrets = Map.of("POSTGRES_PASSWORD", "pw", "DIBS_API_KEYS", "key:admin");
    Function<String, Program.Run> config = file -> compose.run(secrets, "-f", file, "config");

    assertThat(passes(config, Manifests.COMPOSE)).contains("postgres://dibs:pw@postgres:5432/dibs");
    failsWithSlip(config, Manifests.COMPOSE, "depends_on", "depend_on");
  }

  @Test
  void theKnativeAndKedaResourcesFitTheirSchemas() throws IOException {
    OutsideTool node = OutsideTool.NODE.require("the Kubernetes manifests' check");
    Function<String, Program.Run> check =
        file -> node.run("src/test/tools/check-kubernetes.js", file);

    for (Path file : Manifests.files("deploy/knative")) {
      if (!file.endsWith("secret.example.yaml")) {
        assertThat(passes(check, file).lines()).hasSameSizeAs(Manifests.yaml(file));
      }
    }
    failsWithSlip(check, Path.of("deploy/knative/triggers.yaml"), "retry: 8", "retry: often");
    assertThat(passes(check, Manifests.SCALER)).contains("ScaledObject");
    failsWithSlip(check, Manifests.SCALER, "threshold: \"10\"", "threshold: 10");
  }

  @Test
  void theSamTemplateExpandsToTheFunctionWithItsThreeWaysIn() throws IOException {
    OutsideTool python = OutsideTool.PYTHON.require("the SAM template's check");
    Function<String, Program.Run> expand = file -> python.run("src/test/tools/expand-sam.py", file);

    JsonNode stack = Trees.parse(passes(expand, Manifests.SAM_TEMPLATE));

    JsonNode resources = stack.get("Resources");
    assertThat(resources.findValuesAsText("Type"))
        .contains("AWS::Lambda::Url", "AWS::Lambda::EventSourceMapping", "AWS::Events::Rule");
    assertThat(resources.findValue("FunctionResponseTypes"))
        .isEqualTo(Trees.arr("ReportBatchItemFailures"));
    assertThat(resources.findValue("ScheduleExpression").asText()).isEqualTo("rate(1 minute)");
    assertThat(resources.findValue("VisibilityTimeout").asInt())
        .isGreaterThanOrEqualTo(6 * resources.findValue("Timeout").asInt());
    assertThat(stack.findValuesAsText("Ref"))
        .isNotEmpty()
        .allMatch(name -> resources.has(name) || stack.get("Parameters").has(name));
    List<JsonNode> attributes = stack.findValues("Fn::GetAtt");
    assertThat(attributes).isNotEmpty().allMatch(pair -> resources.has(pair.get(0).asText()));
    failsWithSlip(expand, Manifests.SAM_TEMPLATE, "FunctionResponseTypes", "FunctionResponseType");
  }

  private static String passes(Function<String, Program.Run> check, Path file) {
    Program.Run run = check.apply(file.toString());
    assertThat(run.exitCode()).as("%s: %s", file, run).isZero();
    return run.out();
  }

  private static void failsWithSlip(
      Function<String, Program.Run> check, Path file, String right, String wrong)
      throws IOException {
    Path copy = Program.newFolder("slip-").resolve(file.getFileName());
    Files.writeString(copy, Manifests.text(file).replace(right, wrong));
    assertThat(check.apply(copy.toString()).exitCode()).as("with %s", wrong).isNotZero();
  }
}
