package dev.dibs.schedule;

/** What an occurrence does while the schedule's last job is still waiting or running. */
public enum Overlap {
  ALLOW,
  SKIP
}
