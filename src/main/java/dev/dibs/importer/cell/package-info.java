/**
 * Single cells, as people and spreadsheets write them.
 *
 * <p>May use: cli, importer.
 */
package dev.dibs.importer.cell;
