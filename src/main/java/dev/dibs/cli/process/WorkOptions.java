package dev.dibs.cli.process;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * How a worker runs its command.
 *
 * @param killAfter the time between SIGTERM and SIGKILL
 * @param finalExitCodes the exit codes that fail a job for good
 */
public record WorkOptions(List<String> command, Duration killAfter, Set<Integer> finalExitCodes) {}
