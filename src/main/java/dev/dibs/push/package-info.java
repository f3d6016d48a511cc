/**
 * Claims jobs for receivers, and stores how each delivery ended.
 *
 * <p>May use: api, db, job, commit, tick.
 */
package dev.dibs.push;
