package dev.dibs.job;

/** A job, and the state that a call left it in. */
public record JobStatus(String id, JobState state) {}
