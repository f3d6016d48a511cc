/**
 * Sets trades against the journal: the plan, the posts and the report.
 *
 * <p>May use: api, cli, importer.
 */
package dev.dibs.importer.post;
