/**
 * When a cron pattern or an interval next occurs.
 *
 * <p>May use: api.
 */
package dev.dibs.schedule.timing;
