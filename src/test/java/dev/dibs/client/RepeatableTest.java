package dev.dibs.client;

import static dev.dibs.testing.Trees.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.client.wire.Repeatable;
import dev.dibs.testing.Trees;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** The three clients agree on which calls are safe to repeat. */
class RepeatableTest {
  private static final List<String> SAFE =
      List.of(
          "['get-job', {}]",
          "['get-key', {}]",
          "['fail', {receipt: 'r'}]",
          "['enqueue', {key: 'k', replace: false, keyUntil: 'pruned'}]",
          "['enqueue', {unique: true}]",
          "['enqueue', {oncePer: '1h'}]",
          "['enqueue-batch', {jobs: [{key: 'a'}, {unique: true}]}]",
          "['claim', {requestId: 'r'}]",
          "['complete', {receipt: 'r'}]",
          "['complete', {next: null}]",
          "['complete-batch', {next: {requestId: 'r'}}]",
          "['post-transaction-batch', {transactions: [{key: 'a'}]}]");
  private static final List<String> UNSAFE =
      List.of(
          "['run-schedule', {name: 'n'}]",
          "['constructor', {}]",
          "['enqueue', {key: null, unique: false}]",
          "['enqueue', {key: 'k', replace: true}]",
          "['enqueue', {key: 'k', keyUntil: 'ENDED'}]",
          "['enqueue-batch', {jobs: [{key: 'a'}, {queue: 'q'}]}]",
          "['enqueue-batch', {jobs: [{key: 'a', keyUntil: 'started'}]}]",
          "['claim', {queue: 'q'}]",
          "['complete', {next: {queue: 'q'}}]",
          "['start-workflow', {name: 'n'}]",
          "['post-transaction-batch', {transactions: [{key: 'a'}, {}]}]");

  private static final String CALLS =
      Stream.concat(SAFE.stream(), UNSAFE.stream()).map(Trees::json).toList().toString();
  private static final String VERDICTS = "y".repeat(SAFE.size()) + "n".repeat(UNSAFE.size());

  @Test
  void inJava() {
    StringBuilder verdicts = new StringBuilder();
    json(CALLS)
        .forEach(
            call ->
                verdicts.append(Repeatable.test(call.get(0).asText(), call.get(1)) ? 'y' : 'n'));
    assertThat(verdicts).hasToString(VERDICTS);
  }

  @Test
  void inTypeScriptAndPython() {
    Assumptions.assumeTrue(ScriptTools.arePresentFor("the other clients' repeatable calls"));
    String typescript =
        """
        const { transpile } = require("./src/clients/typescript/node_modules/typescript");
        const source = fs.readFileSync("src/clients/typescript/src/generated/repeatable.ts", "utf8");
        const { isRepeatable: test } = new Function("exports", `${transpile(source, { module: "commonjs" })}; return exports`)({});
        console.log(JSON.parse(process.argv[1]).map((call) => (test(...call) ? "y" : "n")).join(""));
        """;
    String python =
        """
        import json, runpy, sys
        test = runpy.run_path("src/clients/python/src/dibs/_repeatable.py")["is_repeatable"]
        print("".join("y" if test(*call) else "n" for call in json.loads(sys.argv[1])))
        """;
    assertThat(ScriptTools.succeed(Map.of(), "node", "-e", typescript, CALLS).strip())
        .isEqualTo(VERDICTS);
    assertThat(ScriptTools.succeed(Map.of(), "python3", "-c", python, CALLS).strip())
        .isEqualTo(VERDICTS);
  }
}
