package dev.dibs.client.http;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a server is.
 *
 * @param authority the host and any port, as the URL has them
 * @param path what stands before a function's name; empty for most servers
 */
public record Endpoint(boolean secure, String authority, String host, int port, String path) {
  /** URI would give no host for a name with an underscore, so the authority is split here. */
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.-]+|\\[[\\w:.%]+])(?::(\\d{0,5}))?");

  /** Empty unless the text is an HTTP or HTTPS URL with no user, query or fragment. */
  public static Optional<Endpoint> of(String url) {
    URI uri;
    try {
      uri = new URI(new URI(url).toASCIIString());
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
    boolean secure = "https".equalsIgnoreCase(uri.getScheme());
    Matcher parts = AUTHORITY.matcher(uri.getRawAuthority() == null ? "" : uri.getRawAuthority());
    if (!(secure || "http".equalsIgnoreCase(uri.getScheme()))
        || !parts.matches()
        || uri.getQuery() != null
        || uri.getFragment() != null) {
      return Optional.empty();
    }
    String digits = parts.group(2);
    int port = digits == null || digits.isEmpty() ? (secure ? 443 : 80) : Integer.parseInt(digits);
    return Optional.of(new Endpoint(secure, parts.group(), parts.group(1), port, uri.getRawPath()))
        .filter(endpoint -> port <= 65_535);
  }

  String origin() {
    return (secure ? "https://" : "http://") + authority;
  }

  /** The HTTP proxy that the JVM's settings name for this server. */
  Optional<InetSocketAddress> proxy() {
    return Optional.ofNullable(ProxySelector.getDefault()).stream()
        .flatMap(selector -> selector.select(URI.create(origin())).stream())
        .findFirst()
        .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
        .map(proxy -> (InetSocketAddress) proxy.address());
  }
}
