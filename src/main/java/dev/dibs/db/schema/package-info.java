/**
 * Checks the schema's revision, and migrates it.
 *
 * <p>May use: api, db.
 */
package dev.dibs.db.schema;
