package dev.dibs.importer;

import static dev.dibs.importer.Case.after;
import static dev.dibs.importer.Case.holds;
import static dev.dibs.importer.Case.stops;

import java.util.List;
import java.util.stream.Stream;

/** Files that invite a wrong guess. Each is read rightly, or stops until it is explained. */
final class Pitfalls {
  private static final String IDS = "Date,Symbol,Side,Quantity,Price,Trade ID\n";
  private static final String PAIRS = "Date,Pair,Side,Quantity,Price\n";

  private Pitfalls() {}

  static Stream<Case> all() {
    return Stream.of(meanings(), amounts(), forms(), twoFiles()).flatMap(List::stream);
  }

  private static List<Case> meanings() {
    return List.of(
        new Case(
            "a fund's name among the words of a side",
            """
            Run Date,Action,Symbol,Quantity,Price ($),Amount ($)
            2025-01-15,YOU BOUGHT OAK TOTAL MARKET ETF (OAKM) (Cash),OAKM,10,50,-500
            2025-02-18,YOU BOUGHT OAK DIVIDEND INCOME ETF (OAKD) (Cash),OAKD,2,40,-80
            2025-04-15,YOU SOLD OAK TOTAL MARKET ETF (OAKM) (Cash),OAKM,-4,55,220
            """,
            holds("OAKD 2/80/0, OAKM 6/300/20")),
        new Case(
            "a reinvestment in a fund named for tax",
            """
            Run Date,Action,Symbol,Quantity,Price ($),Amount ($)
            2025-02-18,REINVESTMENT OAK TAX FREE BOND ETF (OAKT) (Cash),OAKT,2,40,-80
            """,
            stops(List.of("row 2", "2 OAKT")),
            holds("OAKT 2/80/0", "--side", "REINVESTMENT *=buy")),
        new Case(
            "dividends in money and in shares",
            """
            Date,Type,Symbol,Quantity,Amount,Price
            2024-01-15,Bought,FIR,100,-1000,10
            2024-06-28,Dividend,FIR,0,55,0
            2024-06-28,Dividend,FIR,5,-55,11
            """,
            stops(List.of("row 4", "5 FIR")),
            holds("FIR 105/1055/0", "--side", "Dividend=buy")),
        new Case(
            "a cancelled order that was part filled",
            """
            Date,Symbol,Side,Filled Quantity,Price,Total,Status
            2024-01-15 10:00,BTC,Buy,1,40000,40000,Filled
            2024-01-16 10:00,BTC,Buy,0.4,41000,16400,Canceled
            2024-01-17 10:00,BTC,Buy,0,39000,0,Canceled
            """,
            stops(List.of("row 3", "=done")),
            holds("BTC 1.4/56400/0", "--side", "Canceled=done")),
        new Case(
            "a sale that only a long text names",
            """
            Date,Symbol,Details,Quantity,Price,Cost
            2024-01-15,ELM,Bought 10 Elm World Equity ETF Accumulating (ELM),10,100,1000
            2024-02-15,ELM,Sold 4 Elm World Equity ETF Accumulating (ELM),4,110,440
            """,
            holds("ELM 6/600/40", "--signed")),
        new Case(
            "stakes that look like sales",
            """
            Timestamp (UTC),Currency,Amount,Native Currency,Native Amount,Transaction Kind
            2024-04-22 10:00:00,ETH,0.01,EUR,30,interest_paid
            2024-03-21 10:00:00,ETH,-0.25,EUR,-750,lockup_lock
            2024-02-15 10:00:00,ETH,-0.5,EUR,-1300,crypto_withdrawal
            2024-01-15 10:00:00,ETH,2.0,EUR,4000,purchase
            """,
            stops(List.of("row 2", "row 3", "row 4"), "--column", "total=Native Amount"),
            holds(
                "ETH 1.51/3030/0",
                "--column",
                "total=Native Amount",
                "--side",
                "interest_paid=buy",
                "--side",
                "lockup_*=skip",
                "--side",
                "*_withdrawal=withdrawal")),
        new Case(
            "an option under its share's name",
            """
            Activity Date,Instrument,Description,Trans Code,Quantity,Price,Amount
            2024-02-15,ASH,ASH 6/21/2024 Call $60.00,BTO,1,$2.00,($200.00)
            2024-01-15,ASH,Ash Corp,Buy,10,$50.00,($500.00)
            """,
            stops(List.of("options"), "--side", "BTO=buy", "--column", "unit_price="),
            holds("ASH 10/500/0", "--side", "BTO=skip")),
        new Case(
            "a merger",
            """
            Date,Action,Symbol,Quantity,Price,Amount
            2024-01-15,Buy,OLD,10,50,-500
            2024-06-14,Merger out,OLD,-10,,
            2024-06-14,Merger in,NEW,5,,
            """,
            stops(
                List.of("transfer"), "--side", "Merger in=free", "--side", "Merger out=withdrawal"),
            stops(
                List.of("row 3", "one side of a transfer"),
                "--side",
                "Merger *=transfer",
                "--skip-rows",
                "4"),
            holds("NEW 5/500/0, OLD 0/0/0", "--side", "Merger *=transfer")),
        new Case(
            "a split as its ratio",
            """
            date,symbol,type,quantity,price
            2024-01-15,GUM,BUY,3,400
            2024-06-14,GUM,SPLIT,4,
            2024-07-01,GUM,SELL,12,110
            """,
            stops(List.of("row 3", "ratio")),
            holds("GUM 0/0/120", "--side", "SPLIT=ratio")));
  }

  private static List<Case> amounts() {
    return List.of(
        new Case(
            "prices that are rounded almost away",
            """
            Date,Type,Asset,Quantity,Price,Total
            2024-01-15,Buy,PENNY,100000,0.05,5400.00
            2024-01-16,Buy,TINY,4000000,0.00,100.00
            """,
            holds("PENNY 100000/5400/0, TINY 4000000/100/0")),
        new Case(
            "a fee and a total under unknown titles",
            """
            Date;ISIN;Type;Quantity;Price;Kulut;Summa
            2024-01-15;FI01;Buy;100;5,25;7;-532
            2024-02-15;FI01;Sell;40;6,50;7;253
            """,
            holds("FI01 60/319.2/40.2")),
        new Case(
            "a fee in the account's money",
            """
            Datum;ISIN;Type;Quantity;Kurs;Belopp;Courtage (SEK);Valutakurs;Instrumentvaluta
            2024-03-15;US01;Buy;2;100,5;-2030;20;10;USD
            """,
            holds("US01 2/2030/0"),
            holds("US01 2/2030/0", "--column", "fee=Courtage (SEK)")),
        new Case(
            "a net total",
            """
            Date,Type,Symbol,Quantity,Fee,Net Amount
            2024-01-15,Buy,YEW,10,5,-505
            2024-02-15,Sell,YEW,4,5,235
            """,
            holds("YEW 6/303/33")),
        new Case(
            "a total that says what it includes",
            """
            Date,Type,Asset,Quantity,Fees,Total (inclusive of fees)
            2024-01-15,Buy,BTC,0.01,5,505
            """,
            holds("BTC 0.01/505/0")),
        new Case(
            "a bond",
            """
            Date,Action,Symbol,Quantity,Price,Commission,Accrued Interest,Amount
            2024-02-15,Buy,BOND,10000,98.50,,120,-9970
            """,
            stops(List.of("Accrued Interest"), "--column", "unit_price=", "--total-includes-fee"),
            holds(
                "BOND 10000/9850/0",
                "--column",
                "unit_price=",
                "--column",
                "interest=Accrued Interest")),
        new Case(
            "dust that was never bought",
            """
            Date,Type,Asset,Quantity,Price
            2024-01-15,Buy,ETH,0.66666666,3000
            2024-02-15,Sell,ETH,0.66666667,3300
            """,
            stops(List.of("row 3", "openings", "\"quantity\":\"0.00000001\""))),
        new Case(
            "a bare dollar beside two others",
            """
            Date,Type,Asset,Quantity,Price
            2024-01-15,Buy,BOX,1,$5
            2024-01-16,Buy,BOX,1,5 USD
            2024-01-17,Buy,BOX,1,5 CAD
            """,
            stops(List.of("row 4", "CAD", "USD"))));
  }

  private static List<Case> forms() {
    return List.of(
        new Case(
            "a point that may mark thousands",
            """
            Datum,Symbol,Type,Quantity,Price
            15.01.2024,FIG,Kauf,1.500,12
            16.02.2024,FIG,Kauf,200,13
            """,
            stops(List.of("row 2", "--decimal")),
            holds("FIG 1700/20600/0", "--decimal", "comma")),
        new Case(
            "a footer that is no CSV",
            """
            Date,Action,Symbol,Quantity,Price
            2024-01-15,Buy,FIG,10,50

            "Saved on" 2024-02-01, 9:00 AM
            """,
            holds("FIG 10/500/0")),
        new Case(
            "holdings above the trades",
            """
            Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
            1,FIG ETF,FIG,10,55,550,

            Account Number,Trade Date,Transaction Type,Symbol,Shares,Share Price,Net Amount,
            1,2024-01-15,Buy,FIG,10,50,-500,
            """,
            holds("FIG 10/500/0")),
        new Case(
            "a quantity inside a text",
            """
            Type;Time;Symbol;Comment;Amount
            Stock purchase;15.01.2024 10:00:00;FIG.DE;OPEN BUY 10 @ 5.00;-50
            Stock sale;15.02.2024 10:00:00;FIG.DE;CLOSE BUY 4 @ 6.00;24
            """,
            stops(List.of("no column for the quantity", "~")),
            holds("FIG.DE 6/30/4", "--column", "quantity=Comment ~ ([\\d.]+) @")),
        new Case(
            "a column for each coin",
            """
            Date,Type,Symbol,USD Amount,Fee (USD),BTC Amount,ETH Amount
            2024-01-15,Buy,BTCUSD,($400.00),($1.00),0.01 BTC,
            2024-01-16,Buy,ETHUSD,($250.00),($1.00),,0.1 ETH
            """,
            stops(List.of("{token} Amount")),
            holds(
                "BTC 0.01/401/0, ETH 0.1/251/0",
                "--column",
                "quantity={token} Amount",
                "--column",
                "total=USD Amount",
                "--no-total-includes-fee")),
        new Case(
            "a token inside an amount",
            """
            Date,Side,Spent,Fees,Final Amount
            2024-01-15,Buy,100.00 EUR,2.00 EUR,0.04 ETH
            """,
            stops(List.of("no column for the token", "~")),
            holds(
                "ETH 0.04/100/0",
                "--column",
                "token=Final Amount ~ [A-Z]+",
                "--column",
                "quantity=Final Amount",
                "--column",
                "total=Spent",
                "--total-includes-fee")));
  }

  private static List<Case> twoFiles() {
    String timed = IDS + "2024-01-15 14:30:05,A,Buy,10,50,1001\n";
    String untimed = IDS + "2024-01-15,A,Buy,10,50,1001\n";
    String redated =
        """
        Date,Symbol,Side,Quantity,Price,Total
        2024-01-01T23:30:00-05:00,K,Buy,3,33.33,100.02
        2024-01-03T10:00:00Z,K,Sell,1,40,40
        """;
    String one = "A 10/500/0";
    String two = "A 20/1000/0";
    return List.of(
        new Case(
            "another id in the same minute",
            IDS + "2024-01-15 14:30:48,A,Buy,10,50,1002\n",
            after(timed, one),
            holds(two)),
        new Case(
            "another id at midnight",
            IDS + "2024-01-15 00:00:00,A,Buy,10,50,B7\n",
            after(untimed, one),
            holds(two)),
        new Case(
            "two fills of one order",
            timed + "2024-01-15 14:30:05,A,Buy,10,50,1001\n",
            after(timed, one),
            holds(two)),
        new Case(
            "an order that was filled further",
            IDS + "2024-01-15,A,Buy,10,50,1001\n",
            after(IDS + "2024-01-15,A,Buy,4,50,1001\n", "A 4/200/0"),
            stops(List.of("row 2", "quantity (4, not 10)", "filled further")),
            holds(one, "--correct", "filled"),
            holds(one),
            after(IDS + "2024-01-15,A,Buy,4,50,1001\n", one),
            new Case.Step(
                IDS + "2024-01-15,A,Buy,12,50,1001\n",
                List.of(),
                null,
                List.of("quantity (10, not 12)"))),
        new Case(
            "an order that was filled further on a later day, at another mean price",
            IDS + "2024-01-19,A,Buy,10,50,1001\n",
            after(IDS + "2024-01-15,A,Buy,4,49,1001\n", "A 4/196/0"),
            stops(List.of("row 2", "filled further")),
            holds(one, "--correct", "filled"),
            holds(one)),
        new Case(
            "an order's second fill in a later file",
            IDS + "2024-01-16,A,Buy,6,50,1001\n",
            after(IDS + "2024-01-15,A,Buy,4,50,1001\n", "A 4/200/0"),
            stops(List.of("one more fill", "--as-new")),
            holds(one, "--as-new"),
            holds(one)),
        new Case(
            "a sale under the id of its purchase",
            IDS + "2024-01-16,A,Sell,4,50,1001\n",
            after(untimed, one),
            holds("A 6/300/0")),
        new Case(
            "an id that a spreadsheet spoilt",
            timed.replace("1001", "1.23457E+11"),
            after(timed.replace("1001", "123456789012"), one),
            holds(one)),
        new Case(
            "a buy that moves to another day and total, with a sale that draws on it",
            redated,
            new Case.Step(
                null,
                List.of("--time-zone", "UTC", "--column", "total="),
                "K 2/66.66/6.67",
                List.of()),
            stops(List.of("row 2", "--correct")),
            holds("K 2/66.68/6.66", "--correct", "as written"),
            holds("K 2/66.68/6.66")),
        new Case("one trade, then without its time", untimed, after(timed, one), holds(one)),
        new Case("one trade, then with its time", timed, after(untimed, one), holds(one)),
        new Case(
            "one trade, then in local time and with a total",
            "Date,Symbol,Side,Quantity,Total\n2024-01-15 15:30,A,Buy,10,500\n",
            after(timed, one),
            stops(List.of("row 2", "--as-new"))),
        new Case(
            "a second currency",
            PAIRS + "2024-02-15,BTC-JPY,Buy,1,7500000\n",
            after(PAIRS + "2024-01-15,BTC-USD,Buy,1,40000\n", "BTC 1/40000/0"),
            stops(List.of("row 2", "JPY", "USD"))),
        new Case(
            "a first currency",
            PAIRS + "2024-02-15,A-EUR,Buy,10,50\n",
            after(untimed, one),
            stops(List.of("--currency EUR"), "--currency", "USD"),
            holds(two, "--currency", "eur")),
        new Case(
            "a trade before a split of unknown ratio",
            IDS + "2024-01-20,A,Buy,10,50,9\n",
            new Case.Step(
                untimed + "2024-02-01,A,Split,10,,8\n",
                List.of("--side", "Split=split"),
                "A 20/500/0",
                List.of()),
            stops(List.of("row 2", "ratio"), "--backdate", "late")),
        new Case(
            "a trade before a split by ratio",
            IDS + "2024-01-20,A,Buy,10,50,9\n",
            new Case.Step(
                untimed + "2024-02-01,A,Split,3:1,,8\n",
                List.of("--side", "Split=ratio"),
                "A 30/500/0",
                List.of()),
            holds("A 60/1000/0", "--backdate", "late")));
  }
}
