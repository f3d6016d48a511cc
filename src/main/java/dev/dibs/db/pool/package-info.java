/**
 * Connections: pooling them, taking turns at them, and what their failures mean.
 *
 * <p>May use: api, db.
 */
package dev.dibs.db.pool;
