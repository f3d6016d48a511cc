package dev.dibs.push;

import static dev.dibs.testing.Waits.eventually;

import com.standardwebhooks.Webhook;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.process.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class PushRecipeIT {
  @Test
  void theReceiverInTheDocsCompletesTheJobInTheDocs() throws Exception {
    String page =
        Files.readString(Path.of("docs/guides/push.md"))
            .replace("\r\n", "\n")
            .replace("3000", Integer.toString(Pushing.RECIPE_PORT));
    Path folder = Program.newFolder("push-recipe-");
    Path source = folder.resolve("Thumbnails.java");
    Path log = folder.resolve("output.log");
    Files.writeString(source, page.replaceAll("(?s).*?```java\n(.*?)```.*", "$1"));
    Path library =
        Path.of(Webhook.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    ProcessBuilder command =
        new ProcessBuilder(java.toString(), "-cp", library.toString(), source.toString());
    command.environment().put("WEBHOOK_SECRET", page.replaceAll("(?s).*\"(whsec_\\w+)\".*", "$1"));
    Process receiver =
        Program.spawn(command.redirectErrorStream(true).redirectOutput(log.toFile()));

    try {
      eventually().alias("see " + log).until(() -> Files.readString(log).contains("Listening"));
      String[] nowAndLater = page.split("A moment later", 2);
      DocsPage.of(nowAndLater[0]).run(Pushing.A.awaitReady(), Pushing.DATABASE);
      eventually()
          .untilAsserted(() -> DocsPage.of(nowAndLater[1]).run(Pushing.A, Pushing.DATABASE));
    } finally {
      receiver.destroyForcibly();
    }
  }
}
