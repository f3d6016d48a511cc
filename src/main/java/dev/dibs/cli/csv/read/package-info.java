/**
 * Makes trades of a sheet's rows, and reconciles each with its own figures.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.csv.read;
