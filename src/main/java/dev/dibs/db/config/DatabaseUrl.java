package dev.dibs.db.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.runtime.annotations.RegisterForReflection;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.TrustOptions;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where the database is and how to reach it, in one form for both drivers.
 *
 * @param hosts one or more, of which Dibs uses the one that accepts writes
 * @param sslRootCert a PEM file of trusted certificates, or null for the system's
 * @param options PostgreSQL's start-up {@code options}, by which some providers route connections
 * @param warnings what the URL asks for in vain, in words that repeat no part of it
 */
@RegisterForReflection(classNames = DatabaseUrl.JDBC_SYSTEM_TRUST)
public record DatabaseUrl(
    List<Host> hosts,
    String database,
    String user,
    @Nullable String password,
    SslMode sslMode,
    @Nullable String sslRootCert,
    boolean requiresChannelBinding,
    @Nullable String options,
    List<String> warnings) {

  /** A name or an address, and a port. An IPv6 address has no brackets. */
  public record Host(String name, int port) {
    @Override
    public String toString() {
      return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
    }
  }

  static final String JDBC_SYSTEM_TRUST = "org.postgresql.ssl.DefaultJavaSSLFactory";

  /**
   * Reads a {@code postgres://}, {@code postgresql://} or {@code jdbc:postgresql://} URL.
   *
   * @throws IllegalArgumentException with a message that repeats no part of the text
   */
  public static DatabaseUrl parse(String text) {
    return DatabaseUrlParser.parse(text);
  }

  public boolean hasSeveralHosts() {
    return hosts.size() > 1;
  }

  /** The URL for the JDBC driver. It holds no credentials, so it is safe to log. */
  public String jdbcUrl() {
    var url = new StringBuilder("jdbc:postgresql://").append(address());
    url.append('/').append(encode(database)).append("?sslmode=").append(sslMode.value);
    if (verifiesServer()) {
      url.append(
          sslRootCert == null
              ? "&sslfactory=" + JDBC_SYSTEM_TRUST
              : "&sslrootcert=" + encode(sslRootCert));
    }
    if (requiresChannelBinding) {
      url.append("&channelBinding=require");
    }
    if (hasSeveralHosts()) {
      url.append("&targetServerType=primary&hostRecheckSeconds=0");
    }
    if (options != null) {
      url.append("&options=").append(encode(options));
    }
    return url.toString();
  }

  /** Fresh options for the Vert.x client, with TLS as {@code sslmode} means it in libpq. */
  public PgConnectOptions connectOptions(Host host) {
    var connect =
        new PgConnectOptions()
            .setHost(host.name())
            .setPort(host.port())
            .setDatabase(database)
            .setUser(user)
            .setPassword(password == null ? "" : password)
            .setSslMode(sslMode)
            .setHostnameVerificationAlgorithm(sslMode == SslMode.VERIFY_FULL ? "HTTPS" : "");
    if (verifiesServer()) {
      connect.setTrustOptions(
          sslRootCert == null ? systemTrust() : new PemTrustOptions().addCertPath(sslRootCert));
    } else {
      connect.setTrustAll(true);
    }
    if (options != null) {
      connect.addProperty("options", options);
    }
    return connect;
  }

  /** The URL without its password. */
  @Override
  public String toString() {
    return "postgres://" + encode(user) + "@" + address() + "/" + encode(database);
  }

  private boolean verifiesServer() {
    return sslMode == SslMode.VERIFY_CA || sslMode == SslMode.VERIFY_FULL;
  }

  private String address() {
    return hosts.stream().map(Host::toString).collect(Collectors.joining(","));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private static TrustOptions systemTrust() {
    try {
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init((KeyStore) null);
      return TrustOptions.wrap(trust);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot read the system's trusted certificates", e);
    }
  }
}
