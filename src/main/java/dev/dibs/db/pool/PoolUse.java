package dev.dibs.db.pool;

/** This instance's connections: how many calls hold one, how many there are, and how many wait. */
public record PoolUse(int inUse, int size, int waiting) {}
