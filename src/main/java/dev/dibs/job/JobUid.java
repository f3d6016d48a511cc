package dev.dibs.job;

import java.time.OffsetDateTime;
import java.util.UUID;

/** Makes a job's uid as dibs.uid_of does, which would cost a claim more than all its other text. */
public final class JobUid {
  private static final long VERSION_8 = 0x8000;

  private JobUid() {}

  public static String of(long id, OffsetDateTime createdAt) {
    long micros = createdAt.toEpochSecond() * 1_000_000 + createdAt.getNano() / 1000;
    return new UUID(((micros >> 12) << 16) | VERSION_8 | (micros & 0xFFF), id | Long.MIN_VALUE)
        .toString();
  }
}
