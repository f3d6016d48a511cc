package dev.dibs.console;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The page says how old it is, and comes back by itself. */
class ConsoleFreshnessIT extends ConsoleFixture {
  @Test
  void anOutageStaysInViewWithTheDatasAgeUntilThePageRecovers() throws IOException {
    enqueueMany("outage", 50);
    visit("jobs?queue=outage");
    browser.run("scrollTo(0, 900)");
    browser.devTools("Network.enable", obj());
    browser.devTools("Network.setBlockedURLs", obj("urls", arr("*/list-jobs")));
    try {
      refreshNow();
      browser.awaitText("This page is out of date: Dibs did not answer. Its data is from", "s ago");
      browser.awaitTexts("#live.bad", "Stale");
      browser.awaitTrue("/Updated \\d+s ago/.test(document.querySelector('#age').textContent)");
      browser.awaitTrue(
          "scrollY > 800 && document.querySelector('#stale').getBoundingClientRect().top == 0");
      assertThat(browser.texts("tbody tr")).hasSize(50);
      browser.screenshot("outage");
    } finally {
      browser.devTools("Network.setBlockedURLs", obj("urls", arr()));
    }
    browser.awaitTexts("#live.good", "Live");
    assertThat(browser.text()).doesNotContain("out of date");
  }

  @Test
  void itRecoversWhileACallStillHangs() {
    visit("jobs?queue=hung");
    // The next call never ends, not even when it times out or is aborted.
    browser.run(
        """
        const send = fetch;
        window.fetch = () => { window.fetch = send; return new Promise(() => {}); };
        const banner = document.querySelector('#stale');
        new MutationObserver(() => window.warned ||= !banner.hidden).observe(banner, {attributes: true})""");
    refreshNow();
    String id = enqueue("hung");
    browser.awaitTrue("window.warned");
    browser.awaitTexts("td[data-label=Job]", id);
    browser.awaitTexts("#live.good", "Live");
  }

  @Test
  void itMakesNoCallsWhileHiddenAndCatchesUpWhenShown() {
    visit("jobs?queue=unseen");
    setHidden(true);
    browser.run(
        "const send = fetch; window.calls = 0; window.fetch = (...all) => (calls++, send(...all))");
    String id = enqueue("unseen");
    // Longer than the pause between refreshes.
    browser.awaitTrue(
        "/Updated ([4-9]|\\d\\d)s ago/.test(document.querySelector('#age').textContent)");
    assertThat(browser.run("return calls").asInt()).isZero();
    setHidden(false);
    browser.awaitTexts("td[data-label=Job]", id);
    browser.click("Live");
    browser.awaitTexts("#live.plain", "Paused");
  }

  /** A headless browser has no way to hide a tab, so the page is told as a real one would be. */
  private static void setHidden(boolean hidden) {
    browser.run(
        "Object.defineProperty(document, 'hidden', {value: arguments[0], configurable: true});"
            + " document.dispatchEvent(new Event('visibilitychange'))",
        hidden);
  }
}
