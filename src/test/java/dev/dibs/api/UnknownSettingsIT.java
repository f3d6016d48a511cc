package dev.dibs.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class UnknownSettingsIT {
  @Test
  void onlyAMisspeltSettingIsNamedAndItsValueIsNot() throws IOException {
    String manual =
        Files.readString(Path.of("docs/operating/running.md"))
            + Files.readString(Path.of("docs/operating/guard.md"));
    List<String> documented =
        Pattern.compile("DIBS_[A-Z_]*[A-Z]\\b")
            .matcher(manual)
            .results()
            .map(MatchResult::group)
            .toList();
    assertThat(documented).contains("DIBS_POOL_SIZE", "DIBS_GUARD_INTERVAL");
    assertThat(UnknownSettings.among(documented.stream().map(name -> name + "=1"))).isEmpty();

    try (TestDatabase database = TestDatabase.create();
        Instance instance =
            Program.on(database)
                .env("DIBS_API_KEIS", "secret:admin")
                .env("DIBS_POOL_SIZE", "3")
                .env("DIBS_URL", "http://127.0.0.1:1")
                .env("DIBS_EVENTS_SERVICE_HOST", "127.0.0.1")
                .env("DIBS_PORT", "tcp://127.0.0.1:80")
                .env("DIBS_PORT_80_TCP_PROTO", "tcp")
                .start()) {
      assertThat(instance.log().lines().filter(line -> line.contains("is not a setting")))
          .singleElement()
          .asString()
          .contains("DIBS_API_KEIS", "Did you mean DIBS_API_KEYS?")
          .doesNotContain("secret");
    }
  }
}
