/**
 * Starting, signalling, growing, cancelling and pruning workflows.
 *
 * <p>May use: api, db, job, tick.
 */
package dev.dibs.workflow;
