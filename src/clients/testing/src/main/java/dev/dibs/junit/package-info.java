/** A real Dibs for an application's tests. */
@NullMarked
package dev.dibs.junit;

import org.jspecify.annotations.NullMarked;
