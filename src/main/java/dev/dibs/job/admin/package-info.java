/**
 * Reading, cancelling, retrying and pruning jobs.
 *
 * <p>May use: api, db, job, tick.
 */
package dev.dibs.job.admin;
