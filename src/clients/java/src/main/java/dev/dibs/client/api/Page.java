package dev.dibs.client.api;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list. Iterating or streaming it goes on through the pages after it, and fetches
 * each when it is reached.
 *
 * @param <T> what is listed
 */
public final class Page<T> implements Iterable<T> {
  private final List<T> items;
  private final @Nullable String cursor;
  private final Function<String, Page<T>> fetch;

  Page(List<T> items, @Nullable String cursor, Function<String, Page<T>> fetch) {
    this.items = items;
    this.cursor = cursor;
    this.fetch = fetch;
  }

  /** The items of this page alone. With a filter there can be none, and yet a cursor. */
  public List<T> items() {
    return items;
  }

  /** Where the next page starts, or null at the end. */
  public @Nullable String cursor() {
    return cursor;
  }

  public Stream<T> stream() {
    return StreamSupport.stream(spliterator(), false);
  }

  @Override
  public Iterator<T> iterator() {
    return new Iterator<>() {
      private Iterator<T> rest = items.iterator();
      private @Nullable String nextCursor = cursor;

      @Override
      public boolean hasNext() {
        while (!rest.hasNext() && nextCursor != null) {
          Page<T> page = fetch.apply(nextCursor);
          rest = page.items.iterator();
          nextCursor = page.cursor;
        }
        return rest.hasNext();
      }

      @Override
      public T next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return rest.next();
      }
    };
  }
}
