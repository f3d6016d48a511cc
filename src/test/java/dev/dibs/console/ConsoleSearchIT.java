package dev.dibs.console;

import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Finding things. */
class ConsoleSearchIT extends ConsoleFixture {
  @Test
  void itFindsAJobAsLogsNameIt() {
    String id = enqueue("logged");
    visit("schedules");
    String uid = job(id).get("uid").asText();
    for (String text : List.of("job " + id + " in logged failed", "job_id=" + id, uid)) {
      search(text);
      assertThat(browser.texts("[data-key=Jobs] td[data-label=Job]")).containsExactly(id);
    }
    search("00000000" + uid.substring(8));
    browser.awaitText("Nothing found");
  }

  @Test
  void itDoesNotSayNothingFoundWhereItDidNotLook() {
    visitAs(PRODUCER, "search?q=needle");
    browser.awaitText("Not allowed", "lacks the scope read");
    String id = enqueue("haystack", "payload", "needle");
    enqueueMany("haystack", 10_000);
    try {
      visit("search?q=needle");
      browser.awaitText("No match so far");
      browser.click("Look through all jobs’ payloads, keys and errors");
      browser.awaitTrue("document.querySelector('.filters')");
      if (browser.text().contains("Look further")) {
        browser.click("Look further");
      }
      browser.awaitTexts("td[data-label=Job]", id);
    } finally {
      database.execute(
          "delete from dibs.ready where queue = 'haystack'; delete from dibs.job where queue = 'haystack'");
    }
  }

  @Test
  void theSearchBoxFindsAJobByItsIdOrByItsQueueAndKey() {
    String id = enqueue("receipts", "key", "order 17");
    visit("schedules");
    for (String text :
        List.of(id, "job " + id, "receipts order 17", "queue=receipts key=order 17")) {
      search(text);
      assertThat(browser.texts("[data-key=Jobs] td[data-label=Job]")).containsExactly(id);
    }
    assertThat(address()).isEqualTo("#/search?q=queue%3Dreceipts+key%3Dorder+17");
    search("no such thing");
    browser.awaitText("Nothing found");
    visit("job?id=99999999");
    browser.awaitText("Not found", "No job has this id");
  }

  @Test
  void itFindsAWorkflowByItsKeyAndAnAccountPastTheFirstHundred() {
    String id =
        startWorkflow("{name: 'refund', key: 'r-81', steps: [{name: 'pay', queue: 'refunds'}]}");
    dibs.call(
        "post-transaction-batch",
        "transactions",
        arrayOf(
            120,
            i ->
                obj(
                    "account",
                    "client-" + (100 + i),
                    "token",
                    "OAT",
                    "side",
                    "buy",
                    "quantity",
                    1,
                    "unitPrice",
                    2)));

    visit("search?q=r-81");
    browser.awaitTexts("td[data-label=Workflow]", id);
    assertThat(browser.run("return document.querySelector('[name=q]').value").asText())
        .isEqualTo("r-81");
    search("client-219");
    browser.click("client-219");
    browser.awaitText("Holdings of client-219");
    browser.click("Accounts");
    browser.click("Next page");
    browser.awaitText("client-218");
  }

  @Test
  void theTotalsCoverEveryQueueAndAnyOfThemIsFound() {
    database.execute(
        "select dibs.enqueue_many('shard-' || n, array['{}'::jsonb]) from generate_series(1000, 2099) n");
    try {
      long waiting = database.number("select count(*) from dibs.ready");
      visit("queues");
      assertThat(browser.texts(".tile strong").get(0).replace(",", "")).isEqualTo("" + waiting);
      browser.type("main [name=name]", "SHARD" + Browser.ENTER);
      browser.awaitText("1 to 100 of 1,100");
      browser.click("Next page");
      browser.awaitText("101 to 200 of 1,100", "shard-1100");
      search("shard-2099");
      browser.awaitTexts("td.lead", "shard-2099");
    } finally {
      // So many queues would slow the other tests' pages.
      database.execute(
          "delete from dibs.ready where queue like 'shard-%'; delete from dibs.job where queue like 'shard-%'");
    }
  }

  @Test
  void theJobFilterLivesInTheAddress() {
    String declined = enqueue("charges");
    failForGood("charges", "Card declined");
    String retrying = enqueue("charges");
    dibs.call("fail", "receipt", claim("charges"), "error", "gateway timed out", "retryIn", "1h");
    enqueue("charges", "payload", "healthy");

    visit("jobs?queue=charges");
    browser.type("[name=search]", "DECLINED" + Browser.ENTER);
    browser.awaitTexts("td[data-label=Job]", declined);
    assertThat(address()).isEqualTo("#/jobs?queue=charges&search=DECLINED");
    browser.run("history.back()");
    browser.awaitText("healthy");
    browser.choose("[name=state]", "retrying");
    browser.awaitTexts("td[data-label=Job]", retrying);
    browser.choose("[name=createdBefore]", "2020-01-01T12:00:00");
    browser.click("Filter");
    browser.awaitText("No jobs match");
    assertThat(address()).contains("state=retrying&createdBefore=20");
  }

  private static void search(String text) {
    browser.type("[name=q]", text + Browser.ENTER);
    browser.awaitText("Search for “" + text + "”");
  }
}
