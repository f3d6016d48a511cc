package dev.dibs.push.exchange;

import dev.dibs.api.Problem;
import dev.dibs.job.queue.PushTargets;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The base URLs of DIBS_PUSH_ALLOW. Without it, an admin key could reach all that Dibs can. */
@Singleton
public class AllowList implements PushTargets {
  private static final String FIELD = "push.url";

  private final List<Address> bases = new ArrayList<>();

  @Inject
  AllowList(PusherSettings settings) {
    this(settings.pushAllow());
  }

  AllowList(Optional<String> setting) {
    String[] entries = setting.orElse("").split(",", -1);
    for (int i = 0; i < entries.length; i++) {
      if (!entries[i].isBlank()) {
        bases.add(parseEntry(entries[i].strip(), i + 1));
      }
    }
  }

  public boolean isEmpty() {
    return bases.isEmpty();
  }

  @Override
  public void check(String url) {
    admit(url);
  }

  /** The only way to an address that may be sent to. */
  public Address admit(String url) {
    if (bases.isEmpty()) {
      throw Problem.invalid(FIELD, "is refused: push is off until DIBS_PUSH_ALLOW is set");
    }
    Address address;
    try {
      address = Address.parse(url);
    } catch (IllegalArgumentException e) {
      throw Problem.invalid(FIELD, String.valueOf(e.getMessage()));
    }
    if (bases.stream().noneMatch(address::isUnder)) {
      throw Problem.invalid(FIELD, "is not under any base URL of DIBS_PUSH_ALLOW");
    }
    return address;
  }

  private static Address parseEntry(String entry, int place) {
    String name = "DIBS_PUSH_ALLOW: entry " + place + " ";
    Address base;
    try {
      base = Address.parse(entry);
    } catch (IllegalArgumentException e) {
      throw new ConfigurationException(name + e.getMessage());
    }
    if (!base.query().isEmpty()) {
      throw new ConfigurationException(name + "must not have a query");
    }
    return base;
  }
}
