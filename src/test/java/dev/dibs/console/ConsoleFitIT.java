package dev.dibs.console;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Small screens, themes and scrolling. */
class ConsoleFitIT extends ConsoleFixture {
  @Test
  void onAPhoneTheFailedCountTheErrorAndTheTokenAreInSight() throws IOException {
    String name = "a-queue-with-a-long-name-".repeat(7);
    enqueue(name);
    failForGood(name, "the upstream server closed the connection");
    dibs.call(
        "post-transaction",
        json(
            "{account: 'pocket', token: 'BTC', side: 'buy', quantity: '33.066915805160912602', unitPrice: 7}"));
    browser.resize(375, 740);
    try {
      assertInSight("queues?name=a-queue-with", "Failed", "1");
      browser.screenshot("phone");
      assertInSight(
          "jobs?queue=" + name, "Error or result", "the upstream server closed the connection");
      assertInSight("ledger?account=pocket", "Token", "BTC");
    } finally {
      browser.resize(1280, 860);
    }
  }

  @Test
  void itFollowsTheSystemsThemeUntilTheUserChooses() throws IOException {
    preferColours("dark");
    try {
      visit("queues");
      assertThat(background()).isEqualTo("rgb(15, 17, 23)");
      browser.screenshot("dark");
      browser.click("Theme");
      assertThat(background()).isEqualTo("rgb(245, 246, 250)");
    } finally {
      browser.run("localStorage.clear()");
      preferColours("light");
    }
  }

  @Test
  void aNewPageStartsAtItsTopAndBackReturnsToWhereTheLastWasLeft() {
    enqueueMany("long-list", 120);
    visit("jobs?queue=long-list");
    browser.click("Next page");
    browser.awaitText("First page");
    assertThat(browser.run("return scrollY").asInt()).isZero();
    browser.run("history.back()");
    browser.awaitTrue("scrollY > 1000 && !document.body.innerText.includes('First page')");
  }

  private static void assertInSight(String view, String column, String expected) {
    visit(view);
    browser.awaitTexts("td[data-label='" + column + "']", expected);
    JsonNode beyondTheEdge =
        browser.run(
            "return [...document.querySelectorAll('td, header *')]"
                + ".filter(each => each.getBoundingClientRect().right > 375).map(each => each.outerHTML)");
    assertThat(beyondTheEdge).isEmpty();
    assertThat(browser.run("return document.documentElement.scrollWidth").asInt())
        .isLessThanOrEqualTo(375);
  }

  private static void preferColours(String scheme) {
    browser.devTools(
        "Emulation.setEmulatedMedia",
        obj("features", arr(obj("name", "prefers-color-scheme", "value", scheme))));
  }

  private static String background() {
    return browser.run("return getComputedStyle(document.body).backgroundColor").asText();
  }
}
