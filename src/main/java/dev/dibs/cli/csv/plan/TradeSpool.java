package dev.dibs.cli.csv.plan;

import dev.dibs.cli.input.ScratchFile;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** A list of trades on disk, so that memory does not grow with the file. */
public final class TradeSpool implements Closeable {
  private static final int RUN_LENGTH = 20_000;

  private final ScratchFile file;
  private final DataOutputStream out;
  private long size;

  public TradeSpool() throws IOException {
    file = new ScratchFile();
    out = new DataOutputStream(file.out());
  }

  public void add(Trade trade) {
    try {
      trade.writeTo(out);
      size++;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long size() {
    return size;
  }

  public void forEachBatch(int batchSize, Consumer<List<Trade>> visitor) throws IOException {
    DataInputStream in = new DataInputStream(file.readFrom(0));
    for (long left = size; left > 0; left -= batchSize) {
      visitor.accept(read(in, (int) Math.min(left, batchSize)));
    }
  }

  /** An external merge sort: runs are sorted in memory and written out, and then merged. */
  public void forEachSorted(Comparator<Trade> order, Consumer<Trade> visitor) throws IOException {
    PriorityQueue<Run> runs = new PriorityQueue<>(Comparator.comparing(run -> run.head, order));
    try (TradeSpool sorted = new TradeSpool()) {
      DataInputStream in = new DataInputStream(file.readFrom(0));
      for (long left = size; left > 0; left -= RUN_LENGTH) {
        List<Trade> trades = read(in, (int) Math.min(left, RUN_LENGTH));
        trades.sort(order);
        long offset = sorted.file.size();
        trades.forEach(sorted::add);
        runs.add(new Run(new DataInputStream(sorted.file.readFrom(offset)), trades.size()));
      }
      for (Run run = runs.poll(); run != null; run = runs.poll()) {
        visitor.accept(run.head);
        if (run.advance()) {
          runs.add(run);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static List<Trade> read(DataInputStream in, int count) throws IOException {
    List<Trade> trades = new ArrayList<>(count);
    while (trades.size() < count) {
      trades.add(Trade.readFrom(in));
    }
    return trades;
  }

  private static final class Run {
    private final DataInputStream in;
    private int unread;
    private Trade head;

    Run(DataInputStream in, int length) throws IOException {
      this.in = in;
      this.unread = length - 1;
      this.head = Trade.readFrom(in);
    }

    boolean advance() throws IOException {
      if (unread-- == 0) {
        return false;
      }
      head = Trade.readFrom(in);
      return true;
    }
  }
}
