package dev.dibs.console;

import static dev.dibs.testing.Trees.raw;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What is typed into a filter stays, and an action applies to the filter on screen. */
class ConsoleFiltersIT extends ConsoleFixture {
  @Test
  void lettersTypedWhileThePageLoadsAreKept() {
    String wanted = enqueue("rollouts", "payload", "v42");
    String other = enqueue("rollouts", "payload", "order 42");
    enqueue("rollouts", "priority", 9);
    complete("rollouts");
    visit("jobs?queue=rollouts");
    browser.holdCalls("list-jobs", 0);
    browser.choose("[name=state]", "waiting");
    browser.type("[name=search]", "v");
    browser.awaitText("Could not load this page");
    browser.press("4");
    browser.releaseCalls("list-jobs");
    browser.awaitTexts("td[data-label=Job]", other, wanted);
    browser.press("2");
    browser.press(Browser.ENTER);
    browser.awaitTexts("td[data-label=Job]", wanted);
    assertThat(address()).endsWith("state=waiting&search=v42");
  }

  @Test
  void aBulkActionIsOffUntilTheFilterOnScreenHasLoaded() {
    enqueueMany("drafts", 3);
    visit("jobs?queue=drafts");
    browser.type("[name=search]", "2");
    browser.click("Cancel all that match");
    browser.awaitText("is off: the filter was changed");

    browser.holdCalls("list-jobs", 0);
    browser.run(
        "document.querySelector('.filters').requestSubmit();"
            + " document.querySelector('.heading .danger').click()");
    browser.awaitText("is off: the page is still loading");
    browser.releaseCalls("list-jobs");
    browser.click("Cancel all that match");
    browser.awaitText("1 job will be cancelled");
  }

  @Test
  void aFilterThatIsRefusedStaysToBeMended() {
    visit("jobs?queue=none-such");
    browser.type("[name=search]", "x".repeat(501) + Browser.ENTER);
    browser.awaitText("That filter is not valid");
    browser.type("[name=search]", "x" + Browser.ENTER);
    browser.awaitText("No jobs match");
    assertThat(address()).isEqualTo("#/jobs?queue=none-such&search=x");
  }

  @Test
  void textCopiedFromAPayloadFindsItHoweverItWasLaidOut() {
    String tight = enqueue("copies", "payload", raw("{\"n\":[1,2]}"));
    String loose = database.text("select dibs.enqueue('copies', '{\"n\": [1, 2]}')");
    enqueue("copies", "payload", raw("{\"n\":[12]}"));
    for (String copied : new String[] {"  \"n\": [    1,    2  ]", "{\"n\":[1,2]}"}) {
      visit("jobs");
      browser.type("[name=queue]", "copies ");
      browser.type("[name=search]", copied + Browser.ENTER);
      browser.awaitTexts("td[data-label=Job]", loose, tight);
    }
  }
}
