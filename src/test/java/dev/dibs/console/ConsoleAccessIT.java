package dev.dibs.console;

import static dev.dibs.testing.Trees.raw;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Keys and scopes, and what keeps users' text from becoming code. */
class ConsoleAccessIT extends ConsoleFixture {
  @Test
  void itAsksForAKeyAndForgetsItAtSignOut() {
    visit("schedules");
    browser.click("Sign out");
    browser.type(".sign-in input", "wrong" + Browser.ENTER);
    browser.awaitText("That key was not accepted");
    browser.type(".sign-in input", READER + Browser.ENTER);
    browser.awaitTexts("h1, #key", "Key: read", "Schedules");
    browser.click("Sign out");
    browser.awaitTexts("h1", "Sign in");
    assertThat(browser.run("return sessionStorage.length").asInt()).isZero();
  }

  @Test
  void itsFilesComeWithAStrictPolicyAndNeedNoKey() {
    for (String path : List.of("/", "/console/main.js", "/console/style/base.css")) {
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
    String id = enqueue(queue, "payload", raw(payload));
    String error = "<script>window.hit=2</script>";
    dibs.call("fail", "receipt", claim(queue, "<b>worker</b>"), "error", error, "retry", false);

    visit("job?id=" + id);
    browser.awaitText(
        queue,
        "9007199254740993,",
        "1.10,",
        "1e400,",
        "<script>window.hit=1</script> \\\" ]}",
        "<b>worker</b>",
        error);
    browser.click(queue);
    browser.click("Edit policy");
    browser.awaitText("Policy of " + queue);
    assertThat(browser.texts(":is(main, dialog) :is(img, script, b)")).isEmpty();
    assertThat(browser.run("return window.hit").isNull()).isTrue();
  }

  @Test
  void aKeyThatLacksAScopeSeesWhyAnActionIsOff() {
    dibs.call("set-queue", "queue", "guarded");
    visitAs(READER, "queue?name=guarded");
    browser.awaitText("this key lacks the scope manage", "this key lacks the scope admin");
    browser.click("Pause");
    browser.awaitTexts("#toast", "Pause is off: this key lacks the scope manage.");

    visitAs(MANAGER, "queue?name=guarded");
    browser.awaitTexts("button[aria-disabled]", "Delete");
    browser.click("Edit policy");
    browser.awaitTrue("document.querySelector('[name=retention]:disabled')");
    browser.type("[name=concurrency]", "3" + Browser.ENTER);
    browser.awaitText("Changed the policy of guarded");
    assertThat(queue("guarded").get("concurrency").asInt()).isEqualTo(3);
  }

  @Test
  void aTeamsKeySeesAndChangesOnlyItsOwn() {
    enqueue("shop/orders");
    String foreign = enqueue("billing/invoices");
    for (String account : List.of("shop/till", "default")) {
      dibs.call(
          "post-transaction",
          "account",
          account,
          "token",
          "GOLD",
          "side",
          "buy",
          "quantity",
          1,
          "unitPrice",
          1);
    }

    visitAs(TEAM, "queues");
    browser.awaitText("Key: admin on shop/", "Queues 1\n", "0 completed");
    browser.awaitTexts("td.lead", "shop/orders");
    browser.click("Pause");
    browser.awaitText("Paused shop/orders");
    browser.click("Ledger");
    browser.awaitText("Holdings of shop/till");
    for (String section : List.of("Executors", "Database")) {
      browser.click(section);
      browser.awaitText("this key reaches only shop/");
    }
    browser.type("[name=q]", foreign + Browser.ENTER);
    browser.awaitText("Nothing found");
    browser.type("[name=q]", "shop/o" + Browser.ENTER);
    browser.click("shop/orders");
    browser.click("Edit policy");
    browser.awaitText("a team’s key cannot set push");
  }
}
