package dev.dibs.cli.csv.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.plan.Trade.When;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.DateCell;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.Row;
import dev.dibs.cli.csv.sheet.Zones;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads when a row happened. */
final class Times {
  private final ImportOptions options;
  private final Conventions conventions;
  private final ZoneId calendarZone;
  private final @Nullable ZoneId headerZone;
  private final LocalDate tomorrow = LocalDate.now(ZoneOffset.UTC).plusDays(1);

  Times(Header header, ImportOptions options, Conventions conventions) {
    this.options = options;
    this.conventions = conventions;
    this.calendarZone = options.timeZone == null ? ZoneOffset.UTC : options.timeZone;
    this.headerZone = zoneNamedIn(header);
  }

  When of(Row row) {
    String text = row.dateAndTime();
    DateCell cell = DateCell.parse(text);
    if (cell == null) {
      throw new BadRow(
          text.isEmpty()
              ? "the date is empty"
              : "the date " + quote(text) + " is not a date. Write it as 2026-04-03");
    }
    LocalTime time = cell.time();
    LocalDateTime written =
        conventions.dayOf(cell, text).atTime(time == null ? LocalTime.MIDNIGHT : time);
    ZoneId zone = time == null ? null : zoneOf(cell, text);
    Instant instant = written.atZone(zone == null ? calendarZone : zone).toInstant();
    LocalDate date = LocalDate.ofInstant(instant, calendarZone);
    if (date.isAfter(tomorrow)) {
      throw new BadRow("the date " + quote(text) + " (" + date + ") is in the future");
    }
    long second = zone == null ? written.toEpochSecond(ZoneOffset.UTC) : instant.getEpochSecond();
    long micros = instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
    return new When(date, micros, Math.floorDiv(second, 60));
  }

  /** Null for a time that is to be taken in the calendar's zone. */
  private @Nullable ZoneId zoneOf(DateCell cell, String text) {
    if (cell.zone().isEmpty()) {
      return headerZone;
    }
    ZoneId zone = Zones.parse(cell.zone());
    if (zone == null && (options.timeZone == null || !cell.zone().matches("\\p{L}+"))) {
      throw new BadRow(
          "the time zone of %s is unknown or ambiguous. Name it, as in --time-zone America/Chicago"
              .formatted(quote(text)));
    }
    return zone;
  }

  private static @Nullable ZoneId zoneNamedIn(Header header) {
    ZoneId zone = null;
    for (Field field : new Field[] {Field.DATE, Field.TIME}) {
      for (Column column : header.columnsOf(field)) {
        ZoneId named = Zones.parse(column.words().contains("utc") ? "UTC" : column.remark());
        zone = named == null ? zone : named;
      }
    }
    return zone;
  }
}
