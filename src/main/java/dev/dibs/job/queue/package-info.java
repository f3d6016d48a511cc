/**
 * A queue's policy, counts and metrics.
 *
 * <p>May use: api, db, job.
 */
package dev.dibs.job.queue;
