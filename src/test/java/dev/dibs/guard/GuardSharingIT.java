package dev.dibs.guard;

import static dev.dibs.guard.Guarded.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The guard with its default settings, on two instances of one database. */
class GuardSharingIT {
  private static final String LAST_ROUND =
      "select floor(extract(epoch from started_at) * 1000)::bigint from dibs.guard_round";

  @Test
  void twoInstancesShareOneRoundInEachIntervalAndBothExportIt() {
    TreeSet<Long> rounds = new TreeSet<>();

    patiently()
        .until(
            () -> {
              for (int i = 0; i < 2; i++) {
                Shared.instance(i).call("tick");
                Shared.database().column(LAST_ROUND).forEach(at -> rounds.add(Long.valueOf(at)));
              }
              return rounds.size() >= 3;
            });

    List<Long> times = List.copyOf(rounds);
    assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(5000);
    assertThat(times.get(2) - times.get(1)).isGreaterThanOrEqualTo(5000);
    assertThat(Race.of(2, i -> Shared.instance(i).get("/q/metrics").body()))
        .allMatch(metrics -> metrics.matches("(?s).*\ndibs_guard_observed_timestamp_seconds 1.*"));
  }

  @Test
  void everyMetricAndLabelThatTheAlertRulesNameExists() throws IOException {
    String rules = Files.readString(Path.of("deploy/prometheus/alerts.yml"));
    String queue = Shared.name("alerts");
    Shared.a().call("enqueue", "queue", queue);
    Shared.a().send("enqueue").assertInvalid();
    List<String> selectors = all("dibs_[a-z_]+(\\{[a-z]+)?", rules);
    assertThat(selectors).hasSizeGreaterThan(10);

    patiently()
        .untilAsserted(
            () -> {
              String exported = Shared.a().get("/q/metrics").body();
              assertThat(selectors).allMatch(selector -> isExported(selector, exported));
            });
  }

  @Test
  void theAlertOnSlowCallsLeavesOutEachFunctionThatWaitsOnPurpose() throws IOException {
    JsonNode api = Trees.parse(Shared.a().get("/q/openapi").body());
    List<String> waiting = new ArrayList<>(List.of("tick"));
    for (var path : api.get("paths").properties()) {
      String request =
          path.getValue().at("/post/requestBody/content/application~1json/schema/$ref").asText("#");
      if (api.at(request.replace("#", "") + "/properties").has("wait")) {
        waiting.add(path.getKey().substring(1));
      }
    }

    String rules = Files.readString(Path.of("deploy/prometheus/alerts.yml"));
    assertThat(all("(?<=function!~\")[^\"]+", rules))
        .hasSize(2)
        .allSatisfy(
            leftOut ->
                assertThat(leftOut.split("\\|")).containsExactlyInAnyOrderElementsOf(waiting));
  }

  /** The selector is a metric's name, perhaps followed by a brace and a label's name. */
  private static boolean isExported(String selector, String exported) {
    String[] nameAndLabel = selector.split("\\{", -1);
    String rest = nameAndLabel.length == 1 ? "[ {]" : "\\{(.*,)?" + nameAndLabel[1] + "=";
    return !all("(?m)^" + nameAndLabel[0] + rest, exported).isEmpty();
  }

  private static List<String> all(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(MatchResult::group).toList();
  }
}
