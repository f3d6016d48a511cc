package dev.dibs.cli.command.job;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.cli.InProcess;
import dev.dibs.testing.process.Program.Run;
import java.nio.charset.Charset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLinesTest {
  private static final String LINES =
      "{\"to\":\"zoë\",\"n\":1.10}\n[1e400,-0,9007199254740993]\n\"\\u0000\"\n";

  @Test
  void payloadsKeepTheirDigitsHoweverTheFileIsSaved() {
    List<byte[]> files =
        List.of(
            LINES.getBytes(UTF_8),
            ("\uFEFF" + LINES.replace("\n", "\r\n")).getBytes(UTF_8),
            ("\uFEFF" + LINES).getBytes(UTF_16LE),
            LINES.replace("\n", "\n\n  \n").strip().getBytes(UTF_8),
            LINES.replace(",", ",\n  ").getBytes(UTF_8));
    for (byte[] file : files) {
      assertThat(payloads(file)).isEqualTo(LINES.lines().toList());
    }
  }

  @Test
  void aFileThatIsOneArrayNeedsAFlag() {
    byte[] file = "[\n {\"a\": 1},\n 2\n]\n".getBytes(UTF_8);
    assertThat(refusal(file)).contains("line 1", "--arrays split", "--arrays keep");
    assertThat(payloads(file, "--arrays", "split")).containsExactly("{\"a\":1}", "2");
    assertThat(payloads(file, "--arrays", "keep")).containsExactly("[{\"a\":1},2]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"a\": NaN}",
        "{\"a\": 1,}",
        "{\"a\": 1",
        "{'a': 1}",
        "1 234",
        "// note",
        "hello"
      })
  void aBadLineIsNamed(String line) {
    assertThat(refusal(("1\n" + line + "\n{}\n").getBytes(UTF_8)))
        .contains("nothing was enqueued", "line 2:")
        .doesNotContain("Feature", "Source");
  }

  @Test
  void theServersLimitsAreCheckedFirst() {
    assertThat(refusal(("1\n\"" + "x".repeat(1 << 20) + "\"").getBytes(UTF_8)))
        .contains("line 2", "1 MiB");
    assertThat(refusal(("1\n" + "[".repeat(101) + "]".repeat(101)).getBytes(UTF_8)))
        .contains("line 2", "100 levels");
    assertThat(refusal("{\"id\":1}\n{}".getBytes(UTF_8), "--key-field", "id"))
        .contains("line 2", "\"id\"");
  }

  @Test
  void anotherEncodingHasToBeNamed() {
    byte[] file = "\"é\"".getBytes(Charset.forName("windows-1252"));
    assertThat(refusal(file)).contains("not UTF-8", "--encoding");
    assertThat(payloads(file, "--encoding", "windows-1252")).containsExactly("\"é\"");
  }

  private static List<String> payloads(byte[] file, String... flags) {
    Run run = dryRun(file, flags);
    assertThat(run.exitCode()).as(run.err()).isZero();
    return run.out()
        .lines()
        .map(line -> line.replaceAll("^\\{\"queue\":\"q\",\"payload\":|}$", ""))
        .toList();
  }

  private static String refusal(byte[] file, String... flags) {
    Run run = dryRun(file, flags);
    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    return run.err();
  }

  private static Run dryRun(byte[] file, String... flags) {
    Stream<String> command = Stream.of("enqueue", "q", "--file", "-", "--dry-run");
    return InProcess.run(file, Stream.concat(command, Stream.of(flags)).toArray(String[]::new));
  }
}
