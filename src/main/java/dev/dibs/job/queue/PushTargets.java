package dev.dibs.job.queue;

/** Says where jobs may be pushed. */
public interface PushTargets {
  /** Throws a {@link Problem} that names push.url, unless the URL is allowed. */
  void check(String url);
}
