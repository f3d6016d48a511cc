package dev.dibs.console;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Why a workflow failed, how it is undone, and how to move it on. */
class ConsoleWorkflowsIT extends ConsoleFixture {
  @Test
  void anUndoThatKeepsFailingSaysSo() throws IOException {
    String id =
        startWorkflow(
            """
            {name: 'stay', steps: [
              {name: 'reserve-the-hotel-room-in-paris', queue: 's-book', undo: {queue: 's-undo'}},
              {name: 'reserve-the-hotel-room-in-rome', queue: 's-book'}]}""");
    complete("s-book");
    dibs.call("fail", "receipt", claim("s-book"), "retryIn", "1h");
    visit("workflow?id=" + id);
    browser.awaitTexts(".node .state", "completed", "retrying");
    browser.awaitTexts(
        ".node .name", "reserve-the-hotel-room-in-paris", "reserve-the-hotel-room-in-rome");
    browser.click("Cancel");
    browser.type("[name=reason]", "guest is ill" + Browser.ENTER);
    browser.awaitText("The workflow is undoing");
    dibs.call("fail", "receipt", claim("s-undo"), "error", "no answer", "retryIn", "1h");
    refreshNow();
    browser.awaitText("is failing", "no answer", "guest is ill");
    browser.awaitTexts(".undos .badge", "retrying");
    browser.screenshot("failing-undo");
  }

  @Test
  void anEarlySignalShowsAndASpaceIsNoError() {
    String id =
        startWorkflow(
            "{name: 'visa', steps: [{name: 'file', queue: 'v-file'}, {name: 'stamp', signal: true}]}");
    visit("workflow?id=" + id);
    browser.click("Signal");
    browser.type("[name=error]", " " + Browser.ENTER);
    browser.awaitText("its signal came early");
    assertThat(browser.texts("td button")).isEmpty();
    complete("v-file");
    assertThat(stateOf(id)).isEqualTo("completed");
  }

  @Test
  void aHeldWorkflowNamesItsStepAndResumesThoughAnotherRetriedOne() {
    String id =
        startWorkflow(
            """
            {name: 'sync', onFailure: 'hold', steps: [
              {name: 'extra', queue: 'y-sync', optional: true},
              {name: 'left', queue: 'y-sync', needs: []}, {name: 'right', queue: 'y-sync', needs: []}]}""");
    List.of("one", "two", "three").forEach(error -> failForGood("y-sync", error));
    visit("workflows?name=sync");
    browser.awaitTexts("td[data-label='Failed step']", "left");
    browser.click("sync");
    browser.awaitTexts(".alarm h2", "Step left failed", "Step right failed");
    browser.awaitTexts("td.lead", "extra optional", "left", "right");
    browser.click("Resume");
    browser.awaitText("2 failed steps will be retried");
    dibs.call("retry-job", "id", dibs.call("get-workflow", "id", id).at("/steps/1/jobId").asText());
    browser.click("Resume the workflow");
    browser.awaitTexts("#toast", "Retried 1 step");
    assertThat(stateOf(id)).isEqualTo("running");
  }

  @Test
  void aWorkflowThatTimedOutSaysSo() {
    String id = startWorkflow("{name: 'late', timeout: '1s', steps: [{name: 'ok', signal: true}]}");
    eventually().until(() -> dibs.send("tick").status() == 200 && stateOf(id).equals("undone"));
    visit("workflow?id=" + id);
    browser.awaitTexts("h1 .badge", "undone", "timed out");
    browser.awaitText("ran past its timeout", "Timeout");
  }

  @Test
  void aFailedWorkflowSaysWhichStepFailedAndTheOrderOfItsUndos() throws IOException {
    String id =
        startWorkflow(
            """
            {name: 'order', input: {order: 17}, steps: [
              {name: 'stock', queue: 'o-stock', undo: {queue: 'o-undo'}},
              {name: 'charge', queue: 'o-charge', needs: ['stock'], undo: {queue: 'o-undo'}},
              {name: 'points', queue: 'o-points', needs: ['stock'], undo: {queue: 'o-undo'}},
              {name: 'ship', queue: 'o-ship', needs: ['charge', 'points']}]}""");
    List.of("o-stock", "o-points", "o-charge").forEach(ConsoleFixture::complete);
    failForGood("o-ship", "no such address");
    failForGood("o-undo", "the bank is closed");

    visit("workflow?id=" + id);
    browser.awaitText(
        "Step ship failed", "no such address", "The undo of charge failed", "the bank is closed");
    browser.awaitTexts(".undos li", "1 charge failed", "2 points pending", "3 stock pending");
    assertThat(browser.texts(".node")).hasSize(4);
    assertThat(browser.texts(".edge")).hasSize(4);
    browser.screenshot("workflow");
    browser.click("Retry the undo");
    browser.awaitText("undoing");
    List.of("o-undo", "o-undo", "o-undo").forEach(ConsoleFixture::complete);
    refreshNow();
    browser.awaitTexts(
        ".undos li", "1 charge completed", "2 points completed", "3 stock completed");
  }

  @Test
  void aLargeWorkflowIsFoldedSoThatItsFailedStepStandsOut() throws IOException {
    JsonNode steps =
        arrayOf(
            1000,
            i ->
                i < 50
                    ? obj("name", "part-" + i, "queue", "etl", "needs", arr())
                    : obj("name", "load-" + i, "queue", "etl"));
    String id =
        text(dibs.call("start-workflow", "name", "etl", "onFailure", "hold", "steps", steps), "id");
    failForGood("etl", "disk full");

    visit("workflow?id=" + id);
    browser.awaitTexts(
        ".stages li",
        "Stage 1 part-0 failed 49 waiting part-1 … part-49",
        "Stages 2–951 950 pending load-50 … load-999");
    browser.awaitText("1 to 50 of 1,000");
    browser.screenshot("large-workflow");
    browser.type("[name=step]", "load-999" + Browser.ENTER);
    browser.awaitTexts("td[data-label=Needs]", "load-998");
  }

  @Test
  void cancellingAStepWarnsThatTheWorkflowWillBeUndone() {
    String id = startWorkflow("{name: 'trip', steps: [{name: 'book', queue: 'bookings'}]}");
    visit("jobs?queue=bookings");
    browser.click("Cancel");
    browser.awaitText("the step “book” of workflow " + id, "The whole workflow will be undone");
    browser.click("Close");
    assertThat(stateOf(id)).isEqualTo("running");
    browser.click("Cancel");
    browser.click("Cancel and undo the workflow");
    browser.awaitText("Cancelled job");
    assertThat(stateOf(id)).isEqualTo("undone");
  }

  @Test
  void aHeldWorkflowIsResumedAndSignalled() {
    String id =
        startWorkflow(
            """
            {name: 'loan', onFailure: 'hold', steps: [
              {name: 'score', queue: 'scores'}, {name: 'approve', signal: true, timeout: '1h'}]}""");
    failForGood("scores", "model is offline");

    visit("workflows?state=held&name=loan");
    browser.click("loan");
    browser.awaitText("Step score failed", "model is offline", "held until this step is retried");
    browser.click("Resume");
    browser.awaitText("1 failed step will be retried");
    browser.click("Resume the workflow");
    browser.awaitTexts("h1 .badge", "running");
    complete("scores");
    browser.click("Signal");
    browser.type("[name=result]", "{\"limit\": 1.50}");
    browser.click("Send the signal");
    browser.awaitText("Sent the signal to approve", "{\"limit\":1.50}");
    assertThat(stateOf(id)).isEqualTo("completed");
  }

  private static String stateOf(String id) {
    return text(dibs.call("get-workflow", "id", id), "state");
  }
}
