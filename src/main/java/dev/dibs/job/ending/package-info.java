/**
 * Ending an attempt that did not complete.
 *
 * <p>May use: api, db, job.
 */
package dev.dibs.job.ending;
