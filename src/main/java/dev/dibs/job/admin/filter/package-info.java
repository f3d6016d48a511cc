/**
 * The filter on jobs, and cancelling or retrying those that it matches.
 *
 * <p>May use: api, db, job.
 */
package dev.dibs.job.admin.filter;
