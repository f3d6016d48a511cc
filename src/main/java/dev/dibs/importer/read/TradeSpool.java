package dev.dibs.importer.read;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.writer.CsvWriter;
import dev.dibs.cli.input.ScratchFile;
import dev.dibs.importer.read.Trade.Labels;
import dev.dibs.importer.read.Trade.Origin;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Terms;
import dev.dibs.importer.read.Trade.When;
import java.io.Closeable;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;

/** A list of trades on disk, as CSV, so that memory does not grow with the file. */
public final class TradeSpool implements Closeable {
  private static final int RUN_LENGTH = 10_000;

  /** What is left of a sorted run. */
  private record Run(Trade head, Iterator<Trade> rest) {}

  public long size;
  private final ScratchFile file = new ScratchFile();
  private final CsvWriter out = CsvWriter.builder().build(file.out());
  private final Predicate<Trade> keepsCells;
  private final List<Trade> unsorted = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();
  private final Set<Boolean> directions = new HashSet<>();

  /** Only the search for lookalikes needs the cells of a trade's row. */
  public TradeSpool(Predicate<Trade> keepsCells) throws IOException {
    this.keepsCells = keepsCells;
  }

  public void add(Trade trade) {
    When when = trade.when();

    Labels labels = trade.labels();
    Origin origin = trade.origin();
    CsvWriter.CsvWriterRecord record = out.writeRecord();
    write(record, trade.row(), trade.position().account(), trade.token());
    write(record, when.date().toEpochDay(), when.micros(), when.minute(), when.timed());
    write(record, trade.terms().canonical(), trade.key());
    write(record, labels.currency(), labels.localCurrency(), labels.memo(), labels.reason());
    write(record, origin.role(), origin.kind(), origin.pair(), origin.id(), origin.link());
    if (keepsCells.test(trade)) {
      origin.cells().forEach(record::writeField);
    }
    record.endRecord();
    size++;
  }

  /** Gives each trade with its place. */
  public void forEach(ObjIntConsumer<Trade> visitor) {
    Iterator<Trade> trades = read(0, size);
    for (int place = 0; trades.hasNext(); place++) {
      visitor.accept(trades.next(), place);
    }
  }

  /** Adds a trade to an external merge sort, by the way that its file seems to run so far. */
  public void sortIn(Trade trade, BooleanSupplier newestFirst) {
    unsorted.add(trade);
    if (unsorted.size() == RUN_LENGTH) {
      writeRun(newestFirst.getAsBoolean());
    }
  }

  /** Merges the runs. They are sorted anew only if the file turned out to run the other way. */
  public void forEachSorted(boolean newestFirst, Consumer<Trade> visitor) throws IOException {
    writeRun(newestFirst);
    if (directions.contains(!newestFirst)) {
      try (TradeSpool again = new TradeSpool(keepsCells)) {
        forEach((trade, place) -> again.sortIn(trade, () -> newestFirst));
        again.forEachSorted(newestFirst, visitor);
      }
      return;
    }
    PriorityQueue<Run> queue =
        new PriorityQueue<>(Comparator.comparing(Run::head, FileOrder.byTime(newestFirst)));
    queue.addAll(runs);
    for (Run run = queue.poll(); run != null; run = queue.poll()) {
      visitor.accept(run.head);
      if (run.rest.hasNext()) {
        queue.add(new Run(run.rest.next(), run.rest));
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void writeRun(boolean newestFirst) {
    if (!unsorted.isEmpty()) {
      directions.add(newestFirst);
      unsorted.sort(FileOrder.byTime(newestFirst));
      long start = Uncheck.get(file::size); // Reading the last run has flushed the writer.
      unsorted.forEach(this::add);
      Iterator<Trade> run = read(start, unsorted.size());
      runs.add(new Run(run.next(), run));
      unsorted.clear();
    }
  }

  @SuppressWarnings("StreamResourceLeak") // Closing the spool closes the file.
  private Iterator<Trade> read(long offset, long count) {
    Uncheck.run(out::flush);
    return CsvReader.builder()
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .ofCsvRecord(Uncheck.apply(file::readFrom, offset))
        .stream()
        .limit(count)
        .map(record -> tradeOf(record.getFields()))
        .iterator();
  }

  private static void write(CsvWriter.CsvWriterRecord record, Object... fields) {
    for (Object field : fields) {
      record.writeField(field.toString());
    }
  }

  private static Trade tradeOf(List<String> f) {
    LocalDate date = LocalDate.ofEpochDay(Long.parseLong(f.get(3)));
    return new Trade(
        Long.parseLong(f.get(0)),
        new Position(f.get(1), f.get(2)),
        new When(date, Long.parseLong(f.get(4)), Long.parseLong(f.get(5)), f.get(6).equals("true")),
        Terms.parse(f.get(7)),
        f.get(8),
        new Labels(f.get(9), f.get(10), f.get(11), f.get(12)),
        new Origin(
            Role.valueOf(f.get(13)),
            f.get(14),
            f.get(15),
            f.get(16),
            f.get(17),
            f.subList(18, f.size())));
  }
}
