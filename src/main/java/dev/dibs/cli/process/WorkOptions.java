package dev.dibs.cli.process;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a worker runs.
 *
 * @param lease null for the queue's own
 * @param timeout how long one run of the command may take; null for no limit
 * @param grace how long running commands may go on once the worker is told to stop
 * @param killAfter the time between SIGTERM and SIGKILL
 * @param finalExitCodes the exit codes that fail a job for good
 */
public record WorkOptions(
    String queue,
    List<String> command,
    String executor,
    int concurrency,
    @Nullable Integer maxHeld,
    @Nullable Duration lease,
    @Nullable Duration timeout,
    Duration grace,
    Duration killAfter,
    Set<Integer> finalExitCodes,
    boolean drain) {}
