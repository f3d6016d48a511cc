/**
 * One signed request to an allowed address, and its outcome.
 *
 * <p>May use: api, client, job.
 */
package dev.dibs.push.exchange;
