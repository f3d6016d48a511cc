package dev.dibs.console;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Headless Chromium, driven through the few WebDriver commands that the tests need. */
final class Browser implements AutoCloseable {
  static final String ENTER = "\uE007";
  static final String TAB = "\uE004";
  private static final String SELECT_ALL = "\uE009a\uE000";
  private static final String BACKSPACE = "\uE003";

  /** Finds a link or button as a user would: an open dialog hides the rest, and it has settled. */
  private static final String CONTROL =
      """
      const [label, row] = arguments;
      const within = document.querySelector(row ? `tr[data-key="${row}"]` : 'dialog') ?? (row ? null : document);
      return [...within?.querySelectorAll('a, button') ?? []].find(control =>
          control.textContent.trim() == label && control.checkVisibility() && !control.disabled
          && !control.getAnimations().length && !control.closest('[aria-busy=true]'))""";

  private final Process driver;
  private final Client client;
  private final String session;
  private JsonNode pointer = obj();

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
    eventually().ignoreExceptions().until(() -> client.get("/status").status() == 200);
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

  void open(String url) {
    command("url", obj("url", url));
  }

  void leave() {
    open("about:blank");
  }

  JsonNode run(String script, Object... arguments) {
    return command("execute/sync", obj("script", script, "args", arr(arguments)));
  }

  /** Waits until a script's expression is true. */
  void awaitTrue(String expression) {
    eventually()
        .alias(expression)
        .until(() -> run("return Boolean(" + expression + ")").asBoolean());
  }

  String text() {
    return run("return document.body.innerText").asText();
  }

  /** The text of each match, with its white space made single spaces. */
  List<String> texts(String selector) {
    String script =
        "return [...document.querySelectorAll(arguments[0])]"
            + ".map(e => (e.innerText ?? e.textContent).replace(/\\s+/g, ' ').trim())";
    return Trees.list(run(script, selector)).stream().map(JsonNode::asText).toList();
  }

  void awaitText(String... parts) {
    eventually().untilAsserted(() -> assertThat(text()).contains(parts));
  }

  void awaitTexts(String selector, String... expected) {
    eventually().untilAsserted(() -> assertThat(texts(selector)).containsExactly(expected));
  }

  void click(String label) {
    clickInRow("", label);
  }

  void clickInRow(String row, String label) {
    onControl(row, label, control -> command("element/" + idOf(control) + "/click", obj()));
  }

  /** Chooses where the mouse's button goes down and up, whatever is there by then. */
  void pointAt(String label) {
    String middle =
        "const box = arguments[0].getBoundingClientRect();"
            + " return {x: box.x + box.width / 2, y: box.y + box.height / 2}";
    onControl("", label, control -> pointer = run(middle, control));
  }

  void mouseDown() {
    button("mousePressed", 1);
  }

  void mouseUp() {
    button("mouseReleased", 1);
  }

  /** The second click of a double click, however long ago the first was. */
  void secondClick() {
    button("mousePressed", 2);
    button("mouseReleased", 2);
  }

  /** Types over what the field holds. */
  void type(String selector, String keys) {
    eventually()
        .untilAsserted(
            () -> {
              JsonNode field = command("element", obj("using", "css selector", "value", selector));
              command(
                  "element/" + idOf(field) + "/value", obj("text", SELECT_ALL + BACKSPACE + keys));
            });
  }

  /** Sets a list or a date, whose keys depend on the locale. */
  void choose(String selector, String value) {
    awaitTrue("document.querySelector('" + selector + "')");
    run(
        "const field = document.querySelector(arguments[0]); field.value = arguments[1];"
            + " field.dispatchEvent(new Event('change'))",
        selector,
        value);
  }

  /** Presses a key wherever the focus is. */
  void press(String key) {
    JsonNode strokes =
        arr(obj("type", "keyDown", "value", key), obj("type", "keyUp", "value", key));
    command(
        "actions", obj("actions", arr(obj("type", "key", "id", "keyboard", "actions", strokes))));
  }

  /** Lets so many of the page's calls of a function through, and delays the rest. */
  void holdCalls(String function, int after) {
    run(
        """
        let [held, free] = arguments;
        const send = fetch;
        const released = new Promise(resolve => window['release ' + held] = resolve);
        window.fetch = (name, init) =>
            name == held && free-- <= 0 ? released.then(() => send(name, init)) : send(name, init)""",
        function,
        after);
  }

  void releaseCalls(String function) {
    run("window['release ' + arguments[0]]()", function);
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
    if (driver.isAlive()) {
      client.request("DELETE", session, new byte[0]);
      driver.destroy();
    }
  }

  /** The control may not be there yet, or be replaced just as it is used. */
  private void onControl(String row, String label, Consumer<JsonNode> use) {
    eventually()
        .untilAsserted(
            () -> {
              JsonNode control = run(CONTROL, label, row);
              assertThat(control.isObject())
                  .withFailMessage(() -> "no " + label + " in: " + text())
                  .isTrue();
              use.accept(control);
            });
  }

  private static String idOf(JsonNode element) {
    return element.elements().next().asText();
  }

  private void button(String type, int clicks) {
    devTools(
        "Input.dispatchMouseEvent",
        obj(
            "type",
            type,
            "button",
            "left",
            "clickCount",
            clicks,
            "x",
            pointer.get("x"),
            "y",
            pointer.get("y")));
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
