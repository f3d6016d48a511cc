/**
 * Schedules, and firing each occurrence once.
 *
 * <p>May use: api, db, job, tick.
 */
package dev.dibs.schedule;
