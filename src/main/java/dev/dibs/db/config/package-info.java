/**
 * Where the database is, and the settings for using it.
 *
 * <p>May use: api, db.
 */
package dev.dibs.db.config;
