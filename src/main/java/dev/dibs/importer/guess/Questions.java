package dev.dibs.importer.guess;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.output.Terminal;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Column;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Format.Line;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.guess.Survey.Kind;
import dev.dibs.importer.read.Entries;
import dev.dibs.importer.read.Entries.Entry;
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Sheet;
import dev.dibs.importer.read.Sheet.Row;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives plain kinds of row their meaning, and marks all else that a survey found as open. */
final class Questions {
  private final Sheet sheet;
  private final Survey survey;
  private final boolean guessing;
  private final boolean signed;

  Questions(Sheet sheet, Survey survey, boolean guessing, boolean signed) {
    this.sheet = sheet;
    this.survey = survey;
    this.guessing = guessing;
    this.signed = signed;
  }

  Format addTo(Format given, boolean checksNumbers) {
    Format format = kinds(missing(given));
    Layout layout = new Layout(format, sheet.columns());
    for (Column column : checksNumbers ? layout.unknown() : List.<Column>of()) {
      Row row = survey.numbers.get(column);
      String name = layout.nameOf(column);
      String doubt = survey.doubts.get(column);
      if (format.open().stream().anyMatch(line -> line.subject().equals(name))) {
        continue;
      }
      if (doubt != null) {
        format = format.asking("column", name, doubt);
      } else if (row != null) {
        boolean filled = Titles.namesAFill(column);
        format =
            format.asking(
                "column",
                name,
                "row %d: no check explains the %s in %s. If it is %s=%s%s. If it is nothing to the books, use --column ignore=%5$s"
                    .formatted(
                        row.number(),
                        quote(row.get(column)),
                        quote(name),
                        filled
                            ? "what was traded, use --column quantity"
                            : "a cost of the trade, use --column fee",
                        Cells.argument(name),
                        filled ? "" : ", beside any other fees"));
      }
    }
    if (survey.optionColumn != null && !format.value("token").contains(" ~ ")) {
      String source = layout.nameOf(survey.optionColumn) + " ~ (?i).*\\b(?:call|put)\\b.*";
      String question =
          "some trades seem to be of options, under their share's name. Skip their kind, or keep them apart with this in place of the token's ?: ";
      format = format.first(new Line("token", "", Format.OPEN, question + source));
    }
    return format;
  }

  private Format missing(Format given) {
    Format format = given;
    String titles =
        sheet.titles().stream()
            .filter(title -> !title.isEmpty())
            .map(Terminal::quote)
            .collect(Collectors.joining(", "));
    for (Field field :
        format.has(Field.SENT)
            ? List.of(Field.DATE)
            : List.of(Field.DATE, Field.TOKEN, Field.QUANTITY, Field.UNIT_PRICE)) {
      boolean asked = format.open().stream().anyMatch(line -> line.name().equals(field.label()));
      if (!format.has(field) && !asked && !(field == Field.UNIT_PRICE && format.has(Field.TOTAL))) {
        String otherwise =
            switch (field) {
              case TOKEN ->
                  ", or give --token NAME. Part of a cell is HEADER ~ PATTERN, as in: Pair ~ (.+)-USD";
              case QUANTITY ->
                  ". Part of a cell is HEADER ~ PATTERN, as in: Comment ~ ([\\d.]+) @. A column for each coin is as in: {token} Amount";
              case UNIT_PRICE -> ", or name each trade's total with --column total=HEADER";
              default -> "";
            };
        format =
            format
                .without(field.label())
                .asking(
                    field.label(),
                    "",
                    "row %d: no column for the %s. Name it with --column %2$s=HEADER%s%s"
                        .formatted(
                            sheet.headerRow(),
                            field.label(),
                            otherwise,
                            format.equals(given) ? ". The columns are " + titles : ""));
      }
    }
    return format;
  }

  /** Open lines go first, where no guessed pattern can hide them once they are answered. */
  private Format kinds(Format given) {
    Entries entries = new Entries(given, new Layout(given, sheet.columns()));
    Format open = Format.NONE;
    Format plain = given;

    for (Kind kind : survey.kinds.values()) {
      Entry entry = kind.example;
      String pattern = Words.patternOf(entry.kind());
      Meaning meaning = kind.listed ? kind.meaning : plainMeaning(kind, given, entries);
      if (kind.moves && survey.payouts.contains(pattern.toLowerCase(Locale.ROOT))) {
        open = open.first(new Line("row", pattern + Format.NO_QUANTITY, Meaning.MONEY.label(), ""));
      }
      String doubt = doubtAbout(kind, pattern);
      if (doubt != null) {
        open = open.asking("row", pattern, doubt);
      } else if (meaning == Meaning.TRADE
          && !kind.listed
          && !entries.hasLegs()
          && !signsSuffice(given)) {
        open = askForSides(open, given, entry);
      } else if (meaning == null || (meaning == Meaning.MONEY && kind.moves) || losesCost(kind)) {
        open =
            open.asking(
                "row",
                pattern,
                "row %d: what does %s do%s? Use --side %s=MEANING%s"
                    .formatted(
                        entry.row().number(),
                        quote(entry.kind()),
                        entry.token().isEmpty()
                            ? ""
                            : " to " + (kind.moves ? entry.quantity() + " " : "") + entry.token(),
                        Cells.argument(pattern),
                        Words.hintFor(entry.kind())));
      } else if (!kind.listed && !(meaning == Meaning.MONEY && entry.token().isEmpty())) {
        plain = plain.plus(new Line("row", pattern, meaning.label(), ""));
      }
    }
    for (Map.Entry<String, Entry> status : survey.statuses.entrySet()) {
      Entry entry = status.getValue();
      if (Words.isDone(status.getKey())) {
        plain = plain.plus(new Line("row", status.getKey(), Meaning.DONE.label(), ""));
      } else {
        open =
            open.asking(
                "row",
                status.getKey(),
                "row %d: it is %s, but has a quantity of %s. If that much was traded, use --side %s=done, and else --side %4$s=skip"
                    .formatted(
                        entry.row().number(),
                        quote(status.getKey()),
                        entry.quantity(),
                        Cells.argument(status.getKey())));
      }
    }
    plain =
        guessing ? plain.plus(new Line("row", Format.NO_TOKEN, Meaning.MONEY.label(), "")) : plain;
    return new Format(
        given.name(), Stream.concat(open.lines().stream(), plain.lines().stream()).toList());
  }

  /** Why a plain buy or sale may not be taken as it stands, or null if it may. */
  private static @Nullable String doubtAbout(Kind kind, String pattern) {
    if (kind.unsized != null && kind.meaning != null) {
      return "row %d: %s seems to be an option, whose price is usually for one of its 100 shares. Give the file a column of totals. If the price is for a whole contract, use --side %s=%s"
          .formatted(
              kind.unsized.row().number(),
              kind.unsized.token(),
              Cells.argument(pattern),
              kind.meaning.label());
    }
    // Brokers take a trade back by repeating it with the other sign, which would double it.
    for (Map.Entry<Field, Map<Boolean, Long>> signs : kind.signs.entrySet()) {
      List<Long> rows = List.copyOf(signs.getValue().values());
      if (rows.size() == 2 && kind.meaning != null) {
        return "row %d: its %s has another sign than that of the %s in row %d, so it may take a trade back. Leave out both it and that trade with --skip-rows. If the signs mean nothing, use --side %s=%s"
            .formatted(
                rows.get(1),
                signs.getKey().label(),
                quote(kind.example.kind()),
                rows.get(0),
                Cells.argument(pattern),
                kind.meaning.label());
      }
    }
    return null;
  }

  private @Nullable Meaning plainMeaning(Kind kind, Format format, Entries entries) {
    Entry entry = kind.example;
    boolean byTotal =
        format.has(Field.SIDE) && format.values("side").equals(format.values("total"));
    if (!guessing) {
      return null;
    } else if (byTotal && entry.kind().matches("[-+]")) {
      return entry.kind().equals("-") ? Meaning.BUY : Meaning.SELL;
    } else if (kind.meaning == Meaning.FEE && kind.moves) {
      return null;
    } else if (kind.meaning == Meaning.TRADE
        && entry.token().isEmpty()
        && !entry.hasQuantity()
        && format.has(Field.TOKEN)) {
      return Meaning.MONEY;
    }
    // A row with a quantity and no token may be a trade whose token stands elsewhere.
    boolean onlyMoney =
        entry.token().isEmpty()
            ? format.has(Field.TOKEN) && !entry.hasQuantity()
            : entries.isMoney(entry.token());
    return kind.meaning == null && onlyMoney ? Meaning.MONEY : kind.meaning;
  }

  /** Signs tell a buy from a sale only where nothing else in the file might say otherwise. */
  private boolean signsSuffice(Format format) {
    return survey.negativeQuantities
        ? signed || (!format.has(Field.SIDE) && !survey.otherWords)
        : signed && survey.totalSigns.size() < 2;
  }

  private Format askForSides(Format open, Format format, Entry entry) {
    String pattern = Words.patternOf(entry.kind());
    String flag =
        survey.totalSigns.size() == 2 && !survey.negativeQuantities
            ? "If a negative total is a buy, use --column side="
                + Cells.argument(format.value("total"))
            : "If a negative quantity is a sale and any other a buy, use --signed, which is the meaning trade";
    return open.asking(
        "row",
        pattern,
        "row %d: %s, so nothing says whether it buys or sells. %s. If a column says so, use --column side=HEADER, and give each of its words a meaning, as in: row Osto = buy"
            .formatted(
                entry.row().number(),
                format.has(Field.SIDE)
                    ? "the side is " + (entry.kind().isEmpty() ? "empty" : quote(entry.kind()))
                    : "there is no side column",
                flag));
  }

  /** A merger's rows, taken as a withdrawal and a gift, would leave the new shares with no cost. */
  private boolean losesCost(Kind kind) {
    Predicate<Meaning> merges =
        meaning ->
            survey.kinds.values().stream()
                .anyMatch(k -> k.meaning == meaning && Words.isMerger(k.example.kind()));
    return guessing
        && Words.isMerger(kind.example.kind())
        && merges.test(Meaning.FREE)
        && merges.test(Meaning.WITHDRAWAL);
  }
}
