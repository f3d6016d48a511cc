package dev.dibs.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** The parts of a postgres:// URL, for tests that change who connects or by which way. */
public record Login(String user, String password, String host, int port, String database) {
  public static Login parse(String url) {
    URI uri = URI.create(url);
    String[] account = uri.getUserInfo().split(":", 2);
    return new Login(
        account[0],
        account.length > 1 ? account[1] : "",
        uri.getHost(),
        uri.getPort() < 0 ? 5432 : uri.getPort(),
        uri.getPath().substring(1));
  }

  Login as(String otherUser) {
    return new Login(otherUser, password, host, port, database);
  }

  Login throughLoopback(int otherPort) {
    return new Login(user, password, "127.0.0.1", otherPort, database);
  }

  String url() {
    String account = password.isEmpty() ? encode(user) : encode(user) + ":" + encode(password);
    return "postgres://" + account + "@" + host + ":" + port + "/" + database;
  }

  public String jdbcUrl() {
    return "jdbc:postgresql://" + host + ":" + port + "/" + database;
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(jdbcUrl(), user, password);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
