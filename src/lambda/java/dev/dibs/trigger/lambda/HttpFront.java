package dev.dibs.trigger.lambda;

import dev.dibs.api.json.RawJson;

/** What stands between an HTTP client and the function, and how large a reply it carries. */
enum HttpFront {
  /** A function URL or an HTTP API, in payload format 2.0. */
  VERSION_2("Lambda", 6_291_556, true),

  /** A REST API, or an HTTP API in format 1.0. The first decodes Base64 only if it is set up to. */
  VERSION_1("Lambda", 6_291_556, false),

  LOAD_BALANCER("a load balancer", 1_000_000, true);

  private final String carrier;
  private final int responseBytes;
  private final boolean decodesBase64;

  HttpFront(String carrier, int responseBytes, boolean decodesBase64) {
    this.carrier = carrier;
    this.responseBytes = responseBytes;
    this.decodesBase64 = decodesBase64;
  }

  static HttpFront of(RawJson.Members event, RawJson.Members context) {
    if (context.has("elb")) {
      return LOAD_BALANCER;
    } else if (context.has("http")) {
      return VERSION_2;
    } else if (event.has("httpMethod")) {
      return VERSION_1;
    }
    throw UnknownEvent.problem("the event", event);
  }

  String carrier() {
    return carrier;
  }

  int responseBytes() {
    return responseBytes;
  }

  boolean decodesBase64() {
    return decodesBase64;
  }

  /**
   * How much a claim may take and be sure to fit. Base64 adds a third, and escaping at worst
   * doubles JSON. The rest is for the headers, and for the other fields of a complete-batch.
   */
  int claimBytes() {
    int body = decodesBase64 ? responseBytes / 4 * 3 : responseBytes / 2;
    return body - Math.min(256 << 10, body / 8);
  }
}
