package dev.dibs.push.exchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.api.Problem;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Strings only: nothing here connects. */
class AllowListTest {
  private final AllowList list =
      new AllowList(
          Optional.of("https://app.example/hooks, http://my_worker:3000 ,http://[::1]:81/a/b/,"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://app.example/hooks",
        "https://app.example/hooks/",
        "https://app.example/hooks/a/b.json?token=1&up=../..",
        "HTTPS://App.Example:443/hooks/a",
        "https://app.example/%68ooks/a",
        "https://app.example/hooks/.well-known/a..b",
        "https://app.example/hooks/a%2Fb",
        "http://my_worker:3000",
        "http://my_worker:3000/anything",
        "http://[::1]:81/a/b",
      })
  void allowsAUrlUnderAnEntry(String url) {
    assertThat(list.admit(url).path()).startsWith("/");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://app.example/hooks",
        "http://app.example:443/hooks",
        "https://app.example.other.example/hooks",
        "https://sub.app.example/hooks",
        "https://myapp.example/hooks",
        "https://app.example./hooks",
        "https://app.example:4430/hooks",
        "http://my_worker:30000/",
        "http://my_worker/",
        "https://app.example/",
        "https://app.example/hooks-private",
        "https://app.example/Hooks",
        "https://app.example//hooks",
        "https://app.example/hooks%2Fa",
        "https://app.example/hooks;x/a",
        "https://app.example/other/hooks",
        "https://app.example?/hooks",
        "https://other.example/https://app.example/hooks",
        "http://[::1]:81/a",
      })
  void refusesALookAlikeAndNamesTheSetting(String url) {
    assertRefused(url, "DIBS_PUSH_ALLOW");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/../private",
        "/..",
        "/./a",
        "/a/../b",
        "/%2e%2e/private",
        "/%2E./private",
        "/.%2e",
        "/%252e%252e/private",
        "/..%2Fprivate",
        "/a%2f..%2f..%2fprivate",
        "/..%5Cprivate",
        "/..;/private",
        "/..%20/private",
        "/..%00/private",
        "/..%3F",
        "/..%0a",
        "/%25%32%65./a",
      })
  void refusesDotSegmentsHoweverTheyAreWritten(String rest) {
    assertRefused("https://app.example/hooks" + rest, ".. segment");
  }

  @Test
  void saysWhatIsWrongWithAMalformedUrl() {
    assertRefused("https://app.example@other.example/hooks", "user name");
    assertRefused("https://me:hunter2@app.example/hooks", "user name");
    assertRefused("https://other.example#app.example/hooks", "fragment");
    assertRefused("https://app.example\\.other.example/hooks", "not a URL");
    assertRefused("https://app.example/hooks/a b", "not a URL");
    assertRefused("https://app.example/hooks/a\r\nx:y", "not a URL");
    assertRefused("https://app.example/hooks/%zz", "not a URL");
    assertRefused("https://app.example/hooks/\u00e9", "ASCII");
    assertRefused("https://%61pp.example/hooks", "host");
    assertRefused("https:///hooks", "host");
    assertRefused("https:app.example/hooks", "host");
    assertRefused("https://app.example:65979/hooks", "port");
    assertRefused("ftp://app.example/hooks", "http");
    assertRefused("app.example/hooks", "http");
    assertRefused("", "http");
    assertRefused("https://app.example/hooks/" + "a".repeat(3000), "2000");
  }

  @Test
  void theSenderGetsThePartsThatWereJudged() {
    assertThat(list.admit("HTTPS://App.Example/hooks/a%20b?x=%2F"))
        .isEqualTo(new Address(true, "app.example", 443, "/hooks/a%20b", "?x=%2F"));
  }

  @Test
  void withNoEntriesEveryUrlIsRefused() {
    assertThatThrownBy(() -> new AllowList(Optional.empty()).check("https://app.example/hooks"))
        .isInstanceOf(Problem.class)
        .hasMessageContaining("DIBS_PUSH_ALLOW");
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "app.example", "https://*.example", "https://app.example/a?b=c"})
  void anEntryThatIsNoBaseUrlIsNamedByItsPlace(String entry) {
    assertThatThrownBy(() -> new AllowList(Optional.of("https://app.example," + entry)))
        .hasMessageContaining("DIBS_PUSH_ALLOW: entry 2 ");
  }

  private void assertRefused(String url, String reason) {
    assertThatThrownBy(() -> list.check(url))
        .isInstanceOf(Problem.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("hunter2");
  }
}
