/**
 * Handing jobs to workers within every cap, waiting for them, and leases.
 *
 * <p>May use: api, db, job, tick.
 */
package dev.dibs.job.claim;
