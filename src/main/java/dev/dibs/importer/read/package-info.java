/**
 * Makes checked trades of a file, by its format.
 *
 * <p>May use: cli, importer.
 */
package dev.dibs.importer.read;
