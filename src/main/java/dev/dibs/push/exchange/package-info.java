/**
 * One signed request to an allowed address, and its outcome.
 *
 * <p>May use: api, job.
 */
package dev.dibs.push.exchange;
