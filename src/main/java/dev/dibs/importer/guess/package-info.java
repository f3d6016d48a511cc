/**
 * Proposes a format for a file, and marks what the file leaves open.
 *
 * <p>May use: cli, importer.
 */
package dev.dibs.importer.guess;
