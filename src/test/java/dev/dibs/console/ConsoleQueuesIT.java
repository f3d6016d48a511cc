package dev.dibs.console;

import static dev.dibs.testing.Trees.json;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Queues and schedules. */
class ConsoleQueuesIT extends ConsoleFixture {
  @Test
  void aGroupsRateIsSetAndShown() {
    enqueue("tenants");
    visit("queue?name=tenants");
    browser.click("Edit policy");
    browser.type("[name='groupRateLimit.count']", "4");
    browser.type("[name='groupRateLimit.per']", "1m" + Browser.ENTER);
    browser.awaitTexts("[data-key='Rate limit per group'] dd", "4 per 1m");
    visit("queues?name=tenants");
    browser.awaitTexts("td[data-label=Policy]", "4 per 1m per group");
  }

  @Test
  void aPolicyIsSavedWholeOrSaysWhyNotInSightAndInTheFormsWords() throws IOException {
    dibs.call("set-queue", "queue", "fax", "paused", true);
    browser.resize(375, 740);
    try {
      visit("queue?name=fax");
      browser.click("Edit policy");
      browser.type("[name='rateLimit.per']", "1m" + Browser.ENTER);
      browser.awaitText("“Rate limit: per” needs “Rate limit: jobs”");
      browser.awaitTrue(
          "document.querySelector('dialog .error').getBoundingClientRect().bottom < innerHeight");
      browser.screenshot("phone-policy");
    } finally {
      browser.resize(1280, 860);
    }
    browser.type("[name='rateLimit.count']", "0" + Browser.ENTER);
    browser.awaitText("“Rate limit: jobs” must");
    browser.type("[name='rateLimit.count']", "5");
    browser.type("[name='push.timeout']", "9s" + Browser.ENTER);
    browser.awaitText("“Push timeout” needs “Push to”");
    browser.type("[name='push.timeout']", "");
    browser.type("[name=maxAttempts]", "0" + Browser.ENTER);
    browser.awaitText("“Attempts” must");

    dibs.call("delete-queue", "queue", "fax");
    browser.type("[name=maxAttempts]", "3" + Browser.ENTER);
    browser.awaitText("The queue has been deleted");
    dibs.send("get-queue", "queue", "fax").assertProblem(404, "not_found");
  }

  @Test
  void aScheduleThatNoTickFiresIsOverdueAndPromisesNothing() {
    dibs.call("set-schedule", json("{name: 'stalled', every: '1h', job: {queue: 'stalls'}}"));
    database.execute(
        "update dibs.schedule set fired_through = now() - interval '2 hours' where name = 'stalled'");
    visit("schedule?name=stalled");
    browser.awaitTexts("h1 .badge", "overdue");
    browser.awaitText("DIBS_TICK", "No runs ahead");
  }

  @Test
  void aQueueWhoseJobsAllRetryStandsOutAndSaysWhy() throws IOException {
    enqueue("sms-a");
    enqueueMany("sms-z", 2);
    complete("sms-z");
    dibs.call("fail", "receipt", claim("sms-z"), "error", "carrier is down", "retryIn", "1h");

    visit("queues?name=sms-");
    browser.awaitTexts("td.lead", "sms-z retrying", "sms-a");
    browser.awaitTexts("td[data-label=Retrying]", "1", "0");
    browser.click("sms-z");
    browser.awaitText("carrier is down");
    browser.awaitTexts(".legend span", "1 completed", "1 failed attempt");
    browser.screenshot("queue");
  }

  @Test
  void aSlowChartHoldsUpNothingAndAppearsWithoutAnotherLoad() {
    enqueue("charted");
    complete("charted");
    visit("jobs?queue=charted");
    browser.click("Live");
    browser.holdCalls("get-activity", 0);
    browser.holdCalls("get-queue", 1);
    browser.click("charted");
    browser.awaitText("Policy", "Counting…");
    browser.releaseCalls("get-activity");
    browser.awaitTexts(".legend span", "1 completed", "0 failed attempts");
  }

  @Test
  void editingAPolicySendsOnlyWhatWasChanged() throws IOException {
    dibs.call(
        "set-queue", json("{queue: 'mail', concurrency: 7, rateLimit: {count: 20, per: '1s'}}"));
    visit("queue?name=mail");
    browser.click("Edit policy");
    dibs.call("set-queue", "queue", "mail", "maxAttempts", 9);
    browser.type("[name=concurrency]", "");
    browser.type("[name='rateLimit.count']", "50");
    browser.choose("[name=order]", "fair");
    browser.type("[name=lease]", "soon" + Browser.ENTER);
    browser.awaitTrue("/lease/i.test(document.querySelector('dialog .error').textContent)");
    browser.screenshot("policy");
    browser.type("[name=lease]", "45s" + Browser.ENTER);
    browser.awaitText("50 per 1s", "45s", "groups take turns");
    assertThat(queue("mail").get("concurrency").isNull()).isTrue();
    assertThat(queue("mail").get("maxAttempts").asInt()).isEqualTo(9);
  }

  @Test
  void aQueueIsDeletedOncePausedAndNamed() {
    enqueueMany("obsolete", 1001);
    visit("queue?name=obsolete");
    browser.awaitText("Delete is off: the queue is not paused");
    browser.click("Pause");
    browser.awaitText("Resume");
    browser.click("Delete");
    browser.awaitText("1,001 jobs will be deleted");
    browser.click("Delete the queue");
    browser.awaitText("That is not the queue’s name");
    browser.type("dialog [name=name]", "obsolete" + Browser.ENTER);
    browser.awaitText("Deleted obsolete and 1,001 jobs");
    browser.awaitTrue("location.hash == '#/queues'");
    dibs.send("get-queue", "queue", "obsolete").assertProblem(404, "not_found");
  }

  @Test
  void aScheduleShowsItsNextRunsInItsZoneAndIsRunNow() {
    dibs.call(
        "set-schedule",
        json(
            "{name: 'nightly', cron: '30 4 * * *', timeZone: 'Asia/Kathmandu', job: {queue: 'reports'}}"));
    visit("schedules");
    browser.awaitText("30 4 * * *");
    browser.click("nightly");
    browser.awaitText("Next runs");
    assertThat(browser.texts("td:first-child"))
        .hasSize(5)
        .allMatch(run -> run.endsWith("04:30:00"));
    browser.click("Run now");
    browser.click("Make the job");
    browser.awaitText("Made job", "Last run");
    assertThat(queue("reports").at("/counts/waiting").asInt()).isEqualTo(1);
  }
}
