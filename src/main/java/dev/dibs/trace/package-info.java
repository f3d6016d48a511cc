/**
 * A span for each call, exported with OpenTelemetry.
 *
 * <p>May use: api, db, job.
 */
package dev.dibs.trace;
