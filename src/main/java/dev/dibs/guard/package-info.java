/**
 * Findings about the database, and the actions on them.
 *
 * <p>May use: api, db, tick.
 */
package dev.dibs.guard;
