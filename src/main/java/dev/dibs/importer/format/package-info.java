/**
 * What a file means: a format, its text, and those that come with Dibs.
 *
 * <p>May use: cli, importer.
 */
package dev.dibs.importer.format;
