package dev.dibs.client.loop;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;

/** The slots that hold batches. Not thread-safe: the holdings keep it under their lock. */
final class Batches {
  /** By queue, the batch that its jobs join as they arrive. */
  private final Map<String, Slot> open = new HashMap<>();

  /** The open batches that are still claiming what was due when they opened. */
  private final Set<Slot> claiming = new HashSet<>();

  /** The jobs that share the slot of their batch's first, and so take none of the worker's room. */
  private final Set<HeldJob> riders = new HashSet<>();

  void open(Slot slot, Collection<HeldJob> ready) {
    open.put(slot.queue, slot);
    claiming.add(slot);
    fillFrom(ready);
  }

  /** Moves ready jobs into the open batches, and returns whether there are any such batches. */
  boolean fillFrom(Collection<HeldJob> ready) {
    if (open.isEmpty()) {
      return false;
    }
    for (Iterator<HeldJob> jobs = ready.iterator(); jobs.hasNext(); ) {
      HeldJob job = jobs.next();
      Slot slot = open.get(job.queue());
      if (slot != null && slot.missing() > 0 && !job.runsAlone()) {
        jobs.remove();
        slot.add(job);
        riders.add(job);
      }
    }
    return true;
  }

  void foundNoMore(Slot slot) {
    claiming.remove(slot);
  }

  void seal(Slot slot) {
    claiming.remove(slot);
    open.remove(slot.queue, slot);
  }

  /** The job has ended. Until it is reported it takes room, as any other does. */
  void leave(HeldJob job) {
    if (!riders.isEmpty()) {
      riders.remove(job);
    }
  }

  /** Another claim made meanwhile would split the jobs that are due between two batches. */
  boolean areClaiming() {
    return !claiming.isEmpty();
  }

  int riders() {
    return riders.size();
  }
}
