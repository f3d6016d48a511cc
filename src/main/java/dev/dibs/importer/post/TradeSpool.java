package dev.dibs.importer.post;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.cli.input.ScratchFile;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Labels;
import dev.dibs.importer.read.Trade.Origin;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Price;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import dev.dibs.importer.read.Trade.When;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** A list of trades on disk, so that memory does not grow with the file. */
final class TradeSpool implements Closeable {
  private static final int RUN_LENGTH = 10_000;
  private static final int FIXED_BYTES = 4 * Long.BYTES + 5;
  private static final int TEXTS = 16;
  private static final List<Side> SIDES = List.of(Side.values());
  private static final List<Role> ROLES = List.of(Role.values());

  private final ScratchFile file;

  private long size;

  TradeSpool() throws IOException {
    file = new ScratchFile();
  }

  void add(Trade trade) {
    try {
      write(trade);
      size++;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long size() {
    return size;
  }

  void forEach(Consumer<Trade> visitor) throws IOException {
    DataInputStream in = new DataInputStream(file.readFrom(0));
    for (long left = size; left > 0; left--) {
      visitor.accept(read(in));
    }
  }

  /** An external merge sort: runs are sorted in memory and written out, and then merged. */
  void forEachSorted(Comparator<Trade> order, Consumer<Trade> visitor) throws IOException {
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
      trades.add(read(in));
    }
    return trades;
  }

  private void write(Trade trade) throws IOException {
    Terms terms = trade.terms();
    Origin origin = trade.origin();
    Labels labels = trade.labels();
    // All texts are encoded at once, each behind a character that gives its length.
    StringBuilder texts = new StringBuilder(200);
    append(texts, trade.position().account(), trade.position().token(), trade.key());
    append(texts, terms.quantity(), terms.price().value(), terms.fee());
    append(texts, terms.local().value(), terms.localFee());
    append(texts, labels.currency(), labels.localCurrency(), labels.memo(), labels.reason());
    append(texts, origin.kind(), origin.pair(), origin.id(), origin.link());
    origin.cells().forEach(cell -> append(texts, cell));
    byte[] encoded = texts.toString().getBytes(UTF_8);
    // One write for the whole trade, since each takes the stream's lock.
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + FIXED_BYTES + encoded.length);
    bytes.putInt(FIXED_BYTES + encoded.length);
    bytes.putLong(trade.row()).putLong(trade.when().date().toEpochDay());
    bytes.putLong(trade.when().micros()).putLong(trade.when().minute());
    bytes.put((byte) (trade.when().timed() ? 1 : 0)).put((byte) SIDES.indexOf(terms.side()));
    bytes.put((byte) (terms.price().total() ? 1 : 0)).put((byte) (terms.local().total() ? 1 : 0));
    bytes.put((byte) ROLES.indexOf(origin.role()));
    file.out().write(bytes.put(encoded).array());
  }

  private static Trade read(DataInputStream in) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(in.readInt());
    in.readFully(bytes.array());
    String all = new String(bytes.array(), FIXED_BYTES, bytes.limit() - FIXED_BYTES, UTF_8);
    List<String> texts = new ArrayList<>(TEXTS);
    for (int at = 0; at < all.length(); at += all.charAt(at) + 1) {
      texts.add(all.substring(at + 1, at + 1 + all.charAt(at)));
    }
    long row = bytes.getLong();
    When when =
        new When(
            LocalDate.ofEpochDay(bytes.getLong()),
            bytes.getLong(),
            bytes.getLong(),
            bytes.get() == 1);
    Side side = SIDES.get(bytes.get());
    Price price = new Price(texts.get(4), bytes.get() == 1);
    Price local = new Price(texts.get(6), bytes.get() == 1);
    Terms terms = new Terms(side, texts.get(3), price, texts.get(5), local, texts.get(7));
    Labels labels = new Labels(texts.get(8), texts.get(9), texts.get(10), texts.get(11));
    List<String> cells = texts.subList(TEXTS, texts.size());
    Origin origin =
        new Origin(
            ROLES.get(bytes.get()),
            texts.get(12),
            texts.get(13),
            texts.get(14),
            texts.get(15),
            cells);
    return new Trade(
        row, new Position(texts.get(0), texts.get(1)), when, terms, texts.get(2), labels, origin);
  }

  private static void append(StringBuilder all, String... texts) {
    for (String text : texts) {
      all.append((char) text.length()).append(text);
    }
  }

  private static final class Run {
    private final DataInputStream in;
    private int unread;
    private Trade head;

    Run(DataInputStream in, int length) throws IOException {
      this.in = in;
      this.unread = length - 1;
      this.head = read(in);
    }

    boolean advance() throws IOException {
      if (unread-- == 0) {
        return false;
      }
      head = read(in);
      return true;
    }
  }
}
