/**
 * Adding jobs, and their keys.
 *
 * <p>May use: api, db, job.
 */
package dev.dibs.job.enqueue;
