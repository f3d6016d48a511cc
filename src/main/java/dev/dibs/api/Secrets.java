package dev.dibs.api;

import io.smallrye.config.Expressions;
import java.util.Optional;
import org.eclipse.microprofile.config.ConfigProvider;

/** Settings that may hold any character. Injection would read a {@code $} as an expression. */
public final class Secrets {
  private Secrets() {}

  public static Optional<String> read(String setting) {
    return Expressions.withoutExpansion(
        () -> ConfigProvider.getConfig().getOptionalValue(setting, String.class));
  }
}
