package dev.dibs.console;

import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/**
 * One server and one browser for all of the console's tests, since each takes seconds to start.
 * Tests keep apart by their names.
 */
abstract class ConsoleFixture {
  static final String ADMIN = "boss-key";
  static final String READER = "viewer-key";
  static final String MANAGER = "on-call-key";
  static final String PRODUCER = "producer-key";
  static final String TEAM = "shop-team-key";

  static TestDatabase database;
  static Instance server;
  static Client dibs;
  static Browser browser;

  @BeforeAll
  static void startOnce() {
    if (!Browser.isInstalled()) {
      assertThat(System.getenv("DIBS_TEST_TOOLS"))
          .as("chromium and chromedriver are missing")
          .isNotEqualTo("required");
      System.out.println(
          "Left out: the console's browser tests, which need chromium and chromedriver on the PATH.");
    }
    assumeTrue(Browser.isInstalled());
    if (browser == null) {
      database = TestDatabase.create();
      server =
          Program.on(database)
              .env("DIBS_TICK", "off")
              .env(
                  "DIBS_API_KEYS",
                  "%s:admin,%s:read,%s:read+manage,%s:admin@shop/,%s:enqueue"
                      .formatted(ADMIN, READER, MANAGER, TEAM, PRODUCER))
              .launch();
      browser = Cleanup.atExit(new Browser());
      dibs = server.awaitReady().withKey(ADMIN);
    }
  }

  @AfterEach
  void noScriptFailedAndThePolicyBlockedNothing() {
    // An open page would go on calling while other tests run.
    browser.leave();
    assertThat(browser.errors()).isEmpty();
  }

  static void visit(String view) {
    visitAs(ADMIN, view);
  }

  static void visitAs(String key, String view) {
    browser.open(server.url() + "/console/logo.svg");
    browser.run("sessionStorage.setItem('dibs-key', arguments[0])", key);
    browser.open(server.url() + "/#/" + view);
    browser.awaitTrue("document.querySelector('main h1')");
  }

  /** Has the page refresh without waiting for its turn, as it does when the network comes back. */
  static void refreshNow() {
    browser.run("dispatchEvent(new Event('online'))");
  }

  static String address() {
    return browser.run("return location.hash").asText();
  }

  static String enqueue(String queue, Object... fields) {
    return text(dibs.call("enqueue", obj(fields).put("queue", queue)), "id");
  }

  static void enqueueMany(String queue, int count) {
    database.execute(
        "select dibs.enqueue_many(?, array(select jsonb_build_object('n', n) from generate_series(1, ?) n))",
        queue,
        count);
  }

  static String claim(String queue) {
    return claim(queue, "worker-1");
  }

  static String claim(String queue, String executor) {
    return text(
        dibs.call("claim", "queue", queue, "executor", executor).get("jobs").get(0), "receipt");
  }

  static void complete(String queue) {
    dibs.call("complete", "receipt", claim(queue));
  }

  static void failForGood(String queue, String error) {
    dibs.call("fail", "receipt", claim(queue), "error", error, "retry", false);
  }

  static String startWorkflow(String request) {
    return text(dibs.call("start-workflow", json(request)), "id");
  }

  static JsonNode job(String id) {
    return dibs.call("get-job", "id", id);
  }

  static JsonNode queue(String name) {
    return dibs.call("get-queue", "queue", name);
  }
}
