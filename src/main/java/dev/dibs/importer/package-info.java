/**
 * Imports and exports trades as CSV.
 *
 * <p>May use: cli.
 */
package dev.dibs.importer;
