package dev.dibs.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Shared;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** "Did you mean" offers only a name that is much like the one given. */
class SuggestionsIT {
  @ParameterizedTest
  @CsvSource({
    "queu,queue",
    "qeueu,queue",
    "max_attempts,maxAttempts",
    "attempts,maxAttempts",
    "RUN_AT,runAt"
  })
  void aMisspeltFieldGetsTheRightOne(String given, String meant) {
    Shared.a().send("enqueue", given, 1).assertInvalid("did you mean " + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"data", "name", "timeout", "x"})
  void anyOtherGetsTheListOfFields(String given) {
    assertThat(Shared.a().send("enqueue", given, 1).assertInvalid("the fields are queue, payload"))
        .doesNotContain("did you mean");
  }

  @Test
  void soDoesAFunction() {
    Shared.a().send("list_jobs").assertProblem(404, "not_found", "did you mean list-jobs?");
    assertThat(Shared.a().send("favicon.ico").assertProblem(404, "not_found", "/q/openapi"))
        .doesNotContain("did you mean");
  }
}
