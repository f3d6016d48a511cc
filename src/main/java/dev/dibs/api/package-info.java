/**
 * What every feature shares: problems, limits, ids and text.
 *
 * <p>May use: nothing.
 */
package dev.dibs.api;
