/**
 * The PostgreSQL that the jar runs when it is given none.
 *
 * <p>May use: nothing.
 */
package dev.dibs.db.embedded;
