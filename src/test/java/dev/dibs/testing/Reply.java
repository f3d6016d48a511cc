package dev.dibs.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpHeaders;

/** An HTTP reply, with the assertions that most tests make of one. */
public record Reply(int status, HttpHeaders headers, String body) {
  public JsonNode json() {
    return Trees.parse(body);
  }

  /** The header's first value, or the empty string. */
  public String header(String name) {
    return headers.firstValue(name).orElse("");
  }

  /** The problem's code, or the empty string if the reply is not a problem. */
  public String code() {
    return header("Content-Type").startsWith("application/problem+json")
        ? json().path("code").asText()
        : "";
  }

  /** Asserts a 200 and returns its JSON. */
  public JsonNode ok() {
    if (status != 200) {
      throw new AssertionError("expected 200 but got " + this);
    }
    return json();
  }

  /** Asserts a well-formed problem whose detail has each of the words, and returns the detail. */
  public String assertProblem(int expectedStatus, String expectedCode, String... wordsInDetail) {
    assertThat(status).as("status of %s", this).isEqualTo(expectedStatus);
    assertThat(header("Content-Type")).as("%s", this).startsWith("application/problem+json");
    JsonNode problem = json();
    assertThat(problem.path("code").asText()).as("code of %s", this).isEqualTo(expectedCode);
    assertThat(problem.path("status").asInt()).as("%s", this).isEqualTo(expectedStatus);
    assertThat(problem.path("title").asText()).as("title of %s", this).isNotBlank();
    String detail = problem.path("detail").asText();
    assertThat(detail).isNotBlank().doesNotContain("Exception", "dev.dibs.", "com.fasterxml");
    for (String word : wordsInDetail) {
      assertThat(detail).contains(word);
    }
    return detail;
  }

  /** Asserts a 400 {@code invalid_request} whose detail has each of the words. */
  public String assertInvalid(String... wordsInDetail) {
    return assertProblem(400, "invalid_request", wordsInDetail);
  }

  @Override
  public String toString() {
    return status + " " + (body.length() > 600 ? body.substring(0, 600) + "..." : body);
  }
}
