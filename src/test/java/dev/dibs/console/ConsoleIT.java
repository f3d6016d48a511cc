package dev.dibs.console;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleIT {
  private static final String CALLS_MADE =
      "return performance.getEntriesByType('resource').filter(e => e.initiatorType == 'fetch').length";

  private static TestDatabase database;
  private static Instance server;
  private static Client dibs;
  private static Browser browser;

  @BeforeAll
  static void start() {
    if (!Browser.isInstalled()) {
      assertThat(System.getenv("CI")).as("CI must have chromium and chromedriver").isNull();
      System.out.println(
          "Left out: the console's browser tests, which need chromium and chromedriver on the PATH.");
    }
    assumeTrue(Browser.isInstalled());
    database = TestDatabase.create();
    server =
        Program.on(database)
            .env("DIBS_TICK", "off")
            .env("DIBS_API_KEYS", "boss-key:admin,viewer-key:read")
            .start();
    dibs = server.withKey("boss-key");
    browser = new Browser();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
      server.close();
      database.close();
    }
  }

  @AfterEach
  void noScriptFailedAndThePolicyBlockedNothing() {
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  @Order(1)
  void itAsksForAKeyAndEverySectionSaysWhyItIsEmpty() throws IOException {
    browser.open(server.url() + "/");
    browser.type("input[name=key]", "wrong" + Browser.ENTER);
    browser.awaitText("That key was not accepted");
    browser.screenshot("sign-in");
    browser.type("input[name=key]", "boss-key" + Browser.ENTER);
    browser.awaitText("No queues yet", "dibs demo");
    browser.screenshot("empty");
    for (String section :
        List.of(
            "Jobs:No jobs yet",
            "Executors:No executor holds a job",
            "Schedules:No schedules",
            "Workflows:No workflows yet",
            "Ledger:No transactions yet")) {
      browser.click(section.split(":")[0]);
      browser.awaitText(section.split(":")[1]);
    }
    visit("job?id=404");
    browser.awaitText("Not found", "no job has this id");
  }

  @Test
  void itsFilesComeWithAStrictPolicyAndNeedNoKey() {
    for (String path : List.of("/", "/console/main.js", "/console/views/jobs.js")) {
      assertThat(server.get(path).header("Content-Security-Policy"))
          .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
          .doesNotContain("unsafe");
    }
    server.get("/console/none.js").assertProblem(404, "not_found");
    dibs.get("/console/../application.properties").assertProblem(404, "not_found");
  }

  @Test
  void markupStaysTextAndNumbersKeepTheirDigits() {
    String queue = "<img src=x onerror=alert(1)>";
    String payload =
        "{\"result\":[9007199254740993,1.10,1e400,{}],\"html\":\"<script>window.hit=1</script> \\\" ]}\"}";
    String id = text(dibs.call("enqueue", "queue", queue, "payload", raw(payload)), "id");
    dibs.call(
        "fail",
        "receipt",
        claim(queue, "<b>worker</b>"),
        "error",
        "<script>window.hit=2</script>",
        "retry",
        false);

    visit("job?id=" + id);
    browser.awaitText(
        queue,
        "9007199254740993,",
        "1.10,",
        "1e400,",
        "<script>window.hit=1</script> \\\" ]}",
        "<b>worker</b>",
        "<script>window.hit=2</script>");
    browser.click(queue);
    browser.awaitText(queue, "Policy");
    assertThat(
            browser
                .run(
                    "return [window.hit, document.querySelectorAll('main img, main script, main b').length]")
                .toString())
        .isEqualTo("[null,0]");
  }

  @Test
  void aJobIsFoundByItsFiltersThenRetriedAndCancelled() throws IOException {
    String id =
        text(dibs.call("enqueue", "queue", "invoices", "payload", obj("invoice", 1042)), "id");
    dibs.call("enqueue", "queue", "not-invoices", "payload", obj("other", 1));
    dibs.call(
        "fail",
        "receipt",
        claim("invoices", "billing-1"),
        "error",
        "card declined",
        "retry",
        false);

    visit("jobs?state=failed");
    browser.type("input[name=queue]", "invoices" + Browser.ENTER);
    await()
        .until(
            () ->
                browser
                    .run("return location.hash + document.querySelectorAll('tbody tr').length")
                    .asText()
                    .equals("#/jobs?queue=invoices&state=failed1"));
    browser.click(id);
    browser.awaitText("card declined", "billing-1", "\"invoice\": 1042");
    browser.screenshot("job");
    browser.click("Retry");
    browser.awaitText("is waiting again");
    assertThat(text(dibs.call("get-job", "id", id), "state")).isEqualTo("waiting");
    await().until(() -> !browser.text().contains("Retry"));
    browser.click("Cancel");
    browser.confirm();
    browser.awaitText("Cancelled job " + id);
    assertThat(text(dibs.call("get-job", "id", id), "state")).isEqualTo("cancelled");
  }

  @Test
  void aQueueShowsItsPolicyAndActivityAndIsPausedByKeyboard() {
    dibs.call(
        "set-queue", json("{queue: 'mail', concurrency: 7, rateLimit: {count: 20, per: '1s'}}"));
    dibs.call(
        "enqueue-batch",
        "jobs",
        arr(obj("queue", "mail"), obj("queue", "mail"), obj("queue", "mail", "payload", "held")));
    dibs.call("complete", "receipt", claim("mail", "mailer"));
    dibs.call("fail", "receipt", claim("mail", "mailer"), "retryIn", "1h");
    claim("mail", "mailer");

    visit("queue?name=mail");
    browser.awaitText("1 completed", "1 failed attempts", "20 per 1s");
    browser.press(Browser.TAB);
    browser.press(Browser.ENTER);
    browser.press(Browser.TAB);
    browser.press(Browser.ENTER);
    browser.awaitText("Paused mail", "Resume");
    assertThat(dibs.call("get-queue", "queue", "mail").get("paused").asBoolean()).isTrue();
    assertThat(browser.run("return document.activeElement.textContent").asText())
        .isEqualTo("Resume");

    browser.click("Executors");
    browser.click("mailer");
    browser.awaitText("\"held\"", "running");
  }

  @Test
  void aReadKeyIsToldWhyItCannotChangeAnything() {
    dibs.call("set-queue", "queue", "guarded");
    visit("queue?name=guarded");
    browser.click("Sign out");
    browser.type("input[name=key]", "viewer-key" + Browser.ENTER);
    browser.click("Pause");
    browser.awaitText("Pause failed: this API key lacks the scope manage");
    browser.click("Sign out");
    browser.type("input[name=key]", "boss-key" + Browser.ENTER);
    browser.awaitText("Policy");
  }

  @Test
  void aScheduleShowsItsNextRunsInItsZone() throws IOException {
    dibs.call(
        "set-schedule",
        json(
            "{name: 'nightly', cron: '30 4 * * *', timeZone: 'Asia/Kathmandu', job: {queue: 'reports'}}"));
    visit("schedules");
    browser.awaitText("30 4 * * *");
    browser.screenshot("schedules");
    browser.click("nightly");
    browser.awaitText("Next runs");
    assertThat(browser.text().split("04:30:00", -1)).hasSize(6);
  }

  @Test
  void aWorkflowIsDrawnWithItsUndoPath() throws IOException {
    String id =
        text(
            dibs.call(
                "start-workflow",
                json(
                    """
        {name: 'order', input: {order: 17}, steps: [
          {name: 'stock', queue: 'step', undo: {queue: 'undo'}},
          {name: 'charge', queue: 'step', needs: ['stock'], undo: {queue: 'undo'}},
          {name: 'points', queue: 'step', needs: ['stock'], undo: {queue: 'undo'}},
          {name: 'ship', queue: 'step', needs: ['charge', 'points']}]}""")),
            "id");
    dibs.call("complete", "receipt", claim("step", "shop"));
    dibs.call("complete", "receipt", claim("step", "shop"));
    dibs.call("fail", "receipt", claim("step", "shop"), "retry", false);
    dibs.call("complete", "receipt", claim("undo", "shop"));
    dibs.call("fail", "receipt", claim("undo", "shop"), "retry", false);

    visit("workflow?id=" + id);
    browser.awaitText("stuck");
    browser.click("Retry the undo");
    browser.awaitText("undoing");
    dibs.call("complete", "receipt", claim("undo", "shop"));
    dibs.call("complete", "receipt", claim("undo", "shop"));
    browser.awaitText("undone");
    JsonNode drawn =
        browser.run(
            "return ['.node:not(.undo)', '.edge:not(.undo)', 'a.node.undo.good', '.edge.undo'].map(s => document.querySelectorAll(s).length)");
    assertThat(drawn.toString()).isEqualTo("[4,4,3,2]");
    browser.screenshot("workflow");
  }

  @Test
  void theLedgerShowsEveryDigitAndChartsAPosition() throws IOException {
    dibs.call(
        "post-transaction-batch",
        json(
            """
        {transactions: [
          {token: 'ETH', side: 'buy', quantity: '33.066915805160912602', unitPrice: 2000, date: '2026-01-05'},
          {token: 'ETH', side: 'buy', quantity: 10, unitPrice: 3100, date: '2026-03-01'},
          {token: 'ETH', side: 'sell', quantity: 20, unitPrice: 2900, date: '2026-04-11'},
          {token: 'SHIB', side: 'buy', quantity: '9007199254740993', unitPrice: '0.00001'}]}"""));
    visit("ledger");
    browser.awaitText("23.066915805160912602", "9,007,199,254,740,993");
    browser.screenshot("ledger");
    browser.click("ETH");
    browser.awaitText("Transactions", "33.066915805160912602");
    assertThat(browser.run("return document.querySelectorAll('.chart circle').length").asInt())
        .isEqualTo(6);
    browser.screenshot("position");
  }

  @Test
  void theGuardsFindingsComeWithAdvice() throws Exception {
    try (Sql open = database.begin()) {
      String pid = open.text("select pg_backend_pid()");
      visit("database");
      browser.awaitText("Long transaction", pid, "What to do:");
      browser.screenshot("database");
    }
  }

  @Test
  void itFollowsTheSystemsThemeAndFitsAPhone() throws IOException {
    dibs.call("enqueue", "queue", "a-queue-with-a-long-name-".repeat(7));
    browser.devTools(
        "Emulation.setEmulatedMedia",
        json("{features: [{name: 'prefers-color-scheme', value: 'dark'}]}"));
    browser.resize(375, 740);
    try {
      for (String view : List.of("jobs", "queues")) {
        visit(view);
        browser.awaitText("a-queue-with-a-long-name");
        assertThat(browser.run("return document.documentElement.scrollWidth").asInt())
            .isLessThanOrEqualTo(375);
      }
      assertThat(background()).isEqualTo("rgb(15, 17, 23)");
      browser.screenshot("phone-dark");
      browser.click("Theme");
      assertThat(background()).isEqualTo("rgb(245, 246, 250)");
    } finally {
      browser.resize(1280, 860);
    }
  }

  @Test
  void itMakesNoCallsWhileHiddenAndCatchesUpWhenShown() {
    visit("executors");
    await().atMost(Duration.ofSeconds(30)).until(() -> browser.run(CALLS_MADE).asInt() >= 2);
    setHidden(true);
    await().pollDelay(Duration.ofSeconds(1)).until(() -> true);
    int calls = browser.run(CALLS_MADE).asInt();
    dibs.call("enqueue", "queue", "unseen");
    claim("unseen", "night-shift");
    await()
        .during(Duration.ofSeconds(5))
        .atMost(Duration.ofSeconds(30))
        .until(() -> browser.run(CALLS_MADE).asInt() == calls);
    assertThat(browser.text()).doesNotContain("night-shift");
    setHidden(false);
    browser.awaitText("night-shift");
  }

  @Test
  void aPageThatCannotBeRefreshedSaysSoAndRecovers() {
    dibs.call("set-queue", "queue", "outage");
    visit("queue?name=outage");
    browser.awaitText("Policy");
    browser.devTools("Network.enable", obj());
    browser.devTools("Network.setBlockedURLs", obj("urls", arr("*/get-queue")));
    browser.awaitText("This page may be out of date: Dibs did not answer", "Policy");
    browser.devTools("Network.setBlockedURLs", obj("urls", arr()));
    await().atMost(Duration.ofSeconds(30)).until(() -> !browser.text().contains("out of date"));
  }

  private static void visit(String view) {
    browser.open(server.url() + "/#/" + view);
  }

  private static String claim(String queue, String executor) {
    return text(
        dibs.call("claim", "queue", queue, "executor", executor).get("jobs").get(0), "receipt");
  }

  private static String background() {
    return browser.run("return getComputedStyle(document.body).backgroundColor").asText();
  }

  /** A headless browser has no way to hide a tab, so the page is told as a real one would be. */
  private static void setHidden(boolean hidden) {
    browser.run(
        "Object.defineProperty(document, 'hidden', {value: "
            + hidden
            + ", configurable: true}); document.dispatchEvent(new Event('visibilitychange'))");
  }
}
