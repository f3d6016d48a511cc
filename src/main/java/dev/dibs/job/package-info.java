/**
 * What the parts of the queue share: states, receipts, wake-ups and group commits.
 *
 * <p>May use: api, db.
 */
package dev.dibs.job;
