package dev.dibs.console;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Headless Chromium, driven through the few WebDriver commands that the tests need. */
final class Browser implements AutoCloseable {
  static final String ENTER = "\uE007";
  static final String TAB = "\uE004";
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Process driver;
  private final Client client;
  private final String session;

  static boolean isInstalled() {
    return onPath("chromium").isPresent() && onPath("chromedriver").isPresent();
  }

  Browser() {
    int port = Ports.free();
    driver =
        Program.spawn(
            new ProcessBuilder("chromedriver", "--port=" + port)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD));
    client = new Client(port).withHeader("Content-Type", "application/json");
    await().atMost(PATIENCE).ignoreExceptions().until(() -> client.get("/status").status() == 200);
    ArrayNode flags =
        arr(
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    JsonNode wanted =
        obj(
            "goog:chromeOptions",
                obj("binary", onPath("chromium").orElseThrow().toString(), "args", flags),
            "goog:loggingPrefs", obj("browser", "ALL"),
            "unhandledPromptBehavior", "ignore");
    session =
        "/session/"
            + post("/session", obj("capabilities", obj("alwaysMatch", wanted)))
                .get("sessionId")
                .asText();
    resize(1280, 860);
  }

  /** Loads the page afresh, also where only the part after # differs. */
  void open(String url) {
    command("url", obj("url", "about:blank"));
    command("url", obj("url", url));
  }

  JsonNode run(String script) {
    return command("execute/sync", obj("script", script, "args", arr()));
  }

  String text() {
    return run("return document.body.innerText").asText();
  }

  void awaitText(String... parts) {
    await().atMost(PATIENCE).untilAsserted(() -> assertThat(text()).contains(parts));
  }

  void click(String label) {
    onElement(
        "xpath",
        "//*[self::a or self::button][normalize-space() = '" + label + "']",
        id -> command("element/" + id + "/click", obj()));
  }

  void type(String selector, String keys) {
    onElement(
        "css selector", selector, id -> command("element/" + id + "/value", obj("text", keys)));
  }

  /** Presses a key wherever the focus is. */
  void press(String key) {
    JsonNode strokes =
        arr(obj("type", "keyDown", "value", key), obj("type", "keyUp", "value", key));
    command(
        "actions", obj("actions", arr(obj("type", "key", "id", "keyboard", "actions", strokes))));
  }

  void confirm() {
    command("alert/accept", obj());
  }

  void resize(int width, int height) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        obj("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  void devTools(String name, JsonNode parameters) {
    command("goog/cdp/execute", obj("cmd", name, "params", parameters));
  }

  /** Script errors and policy violations since the last call. Refused calls are no errors. */
  List<String> errors() {
    return Trees.list(command("se/log", obj("type", "browser"))).stream()
        .filter(
            entry ->
                entry.get("level").asText().equals("SEVERE")
                    && !entry.path("source").asText().equals("network"))
        .map(entry -> entry.get("message").asText())
        .toList();
  }

  /** Saves target/screenshots/name.png. */
  void screenshot(String name) throws IOException {
    Path folder = Files.createDirectories(Path.of("target", "screenshots"));
    String image = client.get(session + "/screenshot").ok().get("value").asText();
    Files.write(folder.resolve(name + ".png"), Base64.getDecoder().decode(image));
  }

  @Override
  public void close() {
    client.request("DELETE", session, new byte[0]);
    driver.destroy();
  }

  /** The element may not be there yet, or be replaced just as it is used. */
  private void onElement(String using, String value, Consumer<String> use) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                use.accept(
                    command("element", obj("using", using, "value", value))
                        .elements()
                        .next()
                        .asText()));
  }

  private JsonNode command(String name, JsonNode body) {
    return post(session + "/" + name, body);
  }

  private JsonNode post(String path, JsonNode body) {
    return client.request("POST", path, body.toString().getBytes(UTF_8)).ok().get("value");
  }

  private static Optional<Path> onPath(String program) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
