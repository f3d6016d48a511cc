package dev.dibs.trigger.lambda;

import dev.dibs.testing.process.Program;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Assumptions;

/** A function.zip, unpacked, and the command with which Lambda would start it. */
public record FunctionZip(Path taskRoot) {
  static final String JVM_HANDLER =
      "io.quarkus.amazon.lambda.runtime.QuarkusStreamHandler::handleRequest";

  /** The zip that the build made. An ordinary build makes none, and the calling test is skipped. */
  static Path built() {
    String zip = System.getProperty("dibs.function-zip");
    if (zip == null) {
      String message = "Left out: a Lambda test, which runs in `./mvnw verify -Dlambda`";
      System.out.println(message);
      Assumptions.abort(message);
    }
    return Path.of(zip);
  }

  public static FunctionZip unpack(Path zip) {
    Path taskRoot = Program.newFolder("task-");
    try (ZipInputStream entries = new ZipInputStream(Files.newInputStream(zip))) {
      for (ZipEntry entry; (entry = entries.getNextEntry()) != null; ) {
        if (!entry.isDirectory()) {
          Path file = taskRoot.resolve(entry.getName());
          Files.createDirectories(file.getParent());
          Files.copy(entries, file);
          file.toFile().setExecutable(entry.getName().equals("bootstrap"));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new FunctionZip(taskRoot);
  }

  /** Runs the native bootstrap, or else AWS's own Java runtime client over the jars. */
  public ProcessBuilder command(RuntimeApi api, Map<String, String> settings) {
    Path bootstrap = taskRoot.resolve("bootstrap");
    ProcessBuilder builder =
        new ProcessBuilder(Files.exists(bootstrap) ? List.of(bootstrap.toString()) : javaRuntime());
    builder.directory(taskRoot.toFile());
    // As on Lambda, nothing is inherited: no proxy, no credentials, no setting of the developer's.
    builder.environment().clear();
    builder.environment().put("AWS_LAMBDA_RUNTIME_API", api.address());
    builder.environment().put("AWS_LAMBDA_FUNCTION_NAME", "dibs");
    builder.environment().put("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "512");
    builder.environment().put("LAMBDA_TASK_ROOT", taskRoot.toString());
    builder.environment().putAll(settings);
    return builder;
  }

  private static List<String> javaRuntime() {
    String runtimeJars =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> jar.matches(".*/(aws-lambda-java-(?!events)|utils-lite)[^/]*\\.jar"))
            .collect(Collectors.joining(File.pathSeparator));
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "--add-opens=java.base/java.util=ALL-UNNAMED",
        "-cp",
        runtimeJars,
        "com.amazonaws.services.lambda.runtime.api.client.AWSLambda",
        JVM_HANDLER);
  }
}
