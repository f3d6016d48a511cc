package dev.dibs.importer.post;

/**
 * A map from well-mixed 64-bit hashes to non-zero ints. A million entries take 24 MB, a quarter of
 * what a HashMap of boxed values takes.
 */
final class HashTally {
  private long[] hashes = new long[16];
  private int[] values = new int[16];
  private int size;

  /** Returns 0 if there is no entry. */
  int get(long hash) {
    return values[slotOf(hash)];
  }

  /** Counts one more, and returns the count. */
  int increment(long hash) {
    int count = get(hash) + 1;
    put(hash, count);
    return count;
  }

  void put(long hash, int value) {
    int slot = slotOf(hash);
    size += values[slot] == 0 ? 1 : 0;
    hashes[slot] = hash;
    values[slot] = value;
    if (size > hashes.length / 4 * 3) {
      grow();
    }
  }

  private int slotOf(long hash) {
    int mask = hashes.length - 1;
    int slot = (int) (hash & mask);
    while (values[slot] != 0 && hashes[slot] != hash) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    long[] oldHashes = hashes;
    int[] oldValues = values;
    hashes = new long[2 * oldHashes.length];
    values = new int[2 * oldValues.length];
    size = 0;
    for (int i = 0; i < oldHashes.length; i++) {
      if (oldValues[i] != 0) {
        put(oldHashes[i], oldValues[i]);
      }
    }
  }
}
