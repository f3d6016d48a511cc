package dev.dibs.importer;

import java.util.List;
import java.util.stream.Stream;

/** A small file for one kind of export, and what importing it gives, run after run. */
record Case(String name, String csv, List<Step> steps) {
  /**
   * One import.
   *
   * @param csv another file than the case's, or null
   * @param holdings as "token amount/cost/gain"; null if it must stop and post nothing
   * @param words that the refusal must have
   */
  record Step(String csv, List<String> flags, String holdings, List<String> words) {}

  Case(String name, String csv, Step... steps) {
    this(name, csv, List.of(steps));
  }

  @Override
  public String toString() {
    return name;
  }

  static Stream<Case> all() {
    return Stream.of(
        new Case(
            "a charge that the totals include",
            """
            Date,Symbol,Side,Quantity,Price,Stamp Duty,Net Amount
            2025-02-03,OAK,Buy,200,4.00,4.00,-804.00
            2025-02-17,OAK,Buy,100,4.60,2.30,-462.30
            """,
            holds("OAK 300/1266.3/0")),
        new Case(
            "fees in two columns",
            """
            Date,Symbol,Side,Quantity,Price,Levy,Handling
            2025-02-03,OAK,Buy,10,30,1.50,2
            2025-02-17,OAK,Buy,10,32,1.60,2
            """,
            holds("OAK 20/627.1/0", "--column", "fee=Levy", "--column", "fee=Handling")),
        new Case(
            "a fee in a row of its own",
            """
            Date,Symbol,Type,Quantity,Price,Total
            2025-02-03,OAK,Buy,10,30,-300
            2025-02-03,OAK,Trading Fee,,,-2.50
            2025-02-28,,Custody Fee,,,-4
            """,
            holds("OAK 10/302.5/0")),
        new Case(
            "a fee in another currency",
            """
            Date,Symbol,Side,Quantity,Price,Currency (Price),Exchange fee,Currency (Exchange fee)
            2025-03-04,ELM,Buy,5,20,USD,300,JPY
            2025-03-18,ELM,Buy,5,22,USD,330,JPY
            """,
            stops(List.of("JPY", "USD", "--column fee=")),
            holds("ELM 10/210/0", "--column", "fee=")),
        new Case(
            "a fee in the token",
            """
            Date,Symbol,Side,Quantity,Price,Fee
            2025-03-04,ETH,Buy,2,1500,0.004 ETH
            2025-03-18,ETH,Buy,3,1500,0.006 ETH
            """,
            holds("ETH 4.99/7485/0")),
        new Case(
            "a fee in the token of a pair",
            """
            Date,Pair,Side,Quantity,Price,Fee
            2025-03-04,ETHUSD,Buy,2,1500,0.004ETH
            2025-03-18,ETHUSD,Buy,3,1500,0.006ETH
            """,
            holds("ETH 4.99/7485/0", "--cash", "USD")),
        new Case(
            "a second import with other flags",
            """
            Date,Symbol,Side,Quantity,Price,Handling
            2025-04-01,FIR,Buy,6,50,3
            2025-04-15,GUM,Buy,4,55,2
            """,
            stops(List.of("row 2", "--column ignore=\"Handling\"")),
            holds("FIR 6/300/0, GUM 4/220/0", "--column", "ignore=Handling"),
            stops(
                List.of("row 2", "differs only in its fee (0, not 3)", "--correct"),
                "--column",
                "fee=Handling"),
            holds(
                "FIR 6/303/0, GUM 4/222/0",
                "--column",
                "fee=Handling",
                "--correct",
                "a missed fee"),
            holds("FIR 6/303/0, GUM 4/222/0", "--column", "fee=Handling"),
            holds("FIR 6/303/0, GUM 4/222/0", "--column", "ignore=Handling")),
        new Case(
            "a pair",
            """
            Date,Market,Side,Quantity,Price,Fee
            2025-05-05,BTC-USD,Buy,0.2,60000,12
            2025-05-19,BTC-USD,Sell,0.05,64000,3
            2025-05-20,SOL-USD,Buy,10,140,1
            """,
            holds("BTC 0.15/9009/194, SOL 10/1401/0", "--cash", "USD"),
            holds("BTC 0.15/9009/194, SOL 10/1401/0")),
        new Case(
            "a pair with the money first",
            """
            Date,Market,Side,Quantity,Price
            2025-05-05,USD-SOL,Buy,10,140
            2025-05-19,USD-SOL,Sell,4,150
            """,
            holds("SOL 6/840/40", "--cash", "USD"),
            holds("SOL 6/840/40")),
        new Case(
            "one token in two pairs",
            """
            Date,Market,Side,Quantity,Price
            2025-05-05,BTC/USD,Buy,0.2,60000
            2025-05-19,BTC/EUR,Buy,0.1,56000
            """,
            stops(List.of("BTC", "USD", "EUR")),
            stops(List.of("row 3", "EUR"), "--cash", "USD")),
        new Case(
            "a total that disagrees",
            """
            Date,Symbol,Side,Quantity,Price,Fee,Total
            2025-06-02,ASH,Buy,10,12,1,121
            2025-06-16,ASH-CALL,Buy,2,1.35,1,271
            """,
            stops(List.of("row 3", "3.7", "the total is 271", "--column unit_price=")),
            holds(
                "ASH 10/121/0, ASH-CALL 2/271/0",
                "--column",
                "unit_price=",
                "--total-includes-fee")),
        new Case(
            "a rounded price",
            """
            Date,Symbol,Side,Quantity,Price,Total
            2025-06-02,YEW,Buy,2.718281,36.79,100.00
            2025-06-16,YEW,Buy,2.645502,37.80,100.00
            """,
            holds("YEW 5.363783/200/0")),
        new Case(
            "a total and no price",
            """
            Date,Symbol,Side,Quantity,Total,Fee
            2025-06-02,YEW,Buy,3,100,1
            2025-06-16,YEW,Buy,6,205,0
            2025-06-30,YEW,Sell,3,110,1
            """,
            stops(List.of("--no-total-includes-fee")),
            holds("YEW 6/204/7", "--no-total-includes-fee")),
        new Case(
            "pounds and pence",
            """
            Date,Symbol,Side,Quantity,Price,Currency
            2025-07-01,BOX,Buy,100,2.50,GBP
            2025-07-15,BOX,Buy,100,260,GBp
            """,
            holds("BOX 200/510/0")),
        new Case(
            "pence in the header",
            """
            Date,Symbol,Side,Quantity,Price (p),Value (£)
            2025-07-01,BOX,Buy,100,250,250.00
            2025-07-15,BOX,Buy,100,260,260.00
            """,
            holds("BOX 200/510/0")),
        new Case(
            "a split",
            """
            Date,Symbol,Side,Quantity,Price
            2025-08-01,PINE,Buy,10,120
            2025-08-14,PINE,Stock Split,30,
            2025-08-28,PINE,Sell,8,35
            """,
            holds("PINE 32/960/40", "--side", "Stock Split=split")),
        new Case(
            "a reverse split",
            """
            Date,Symbol,Side,Quantity,Price
            2025-08-01,LIME,Buy,500,0.40
            2025-08-14,LIME,Reverse Split,-450,
            """,
            holds("LIME 50/200/0", "--side", "Reverse Split=split")),
        new Case(
            "a split in two rows",
            """
            Date,Symbol,Side,Quantity,Price
            2025-08-01,PINE,Buy,10,120
            2025-08-14,PINE,Stock split close,10,120
            2025-08-14,PINE,Stock split open,40,30
            """,
            holds("PINE 40/1200/0", "--side", "Stock split *=split")),
        new Case(
            "a withdrawal",
            """
            Date,Asset,Type,Quantity,Price
            2025-09-01,EUR,Deposit,900,
            2025-09-02,LTC,Buy,10,80
            2025-09-16,LTC,Withdrawal,4,
            2025-09-17,EUR,Withdrawal,100,
            """,
            holds("LTC 6/480/0")),
        new Case(
            "a deposit of a token",
            """
            Date,Asset,Type,Quantity,Price
            2025-09-02,LTC,Buy,10,80
            2025-09-16,LTC,Deposit,5,
            2025-09-23,LTC,Sell,6,90
            """,
            stops(List.of("row 3", "5 LTC", "cost", "--side \"Deposit\"")),
            holds("LTC 4/320/60", "--side", "Deposit=skip")),
        new Case(
            "two legs",
            """
            Date,Sent Amount,Sent Currency,Received Amount,Received Currency,Fee Amount,Fee Currency
            2025-10-01,700,EUR,3,SOL,2,EUR
            2025-10-15,1,SOL,250,EUR,1,EUR
            """,
            holds("SOL 2/468/15", "--cash", "EUR"),
            holds("SOL 2/468/15")),
        new Case(
            "two legs and no money",
            """
            Date,Sent Amount,Sent Currency,Received Amount,Received Currency
            2025-10-01,700,EUR,3,SOL
            2025-10-15,1,SOL,400,ADA
            """,
            stops(List.of("row 3", "swaps SOL and ADA"), "--cash", "EUR")),
        new Case(
            "sides under an unknown header",
            """
            Date,Symbol,Kind of order,Quantity,Price
            2025-10-01,FIG,LIMIT_BUY,8,25
            2025-10-15,FIG,LIMIT_SELL,3,30
            """,
            holds("FIG 5/125/15", "--signed"),
            holds("FIG 5/125/15", "--column", "side=Kind of order"),
            holds("FIG 5/125/15")),
        new Case(
            "a last column with no title",
            """
            Date,Symbol,Side,Quantity,Price,Order,
            2025-10-01,FIG,Buy,8,25,,k-71
            2025-10-15,FIG,Buy,2,30,,k-72
            """,
            holds("FIG 10/260/0")),
        new Case(
            "a late statement",
            """
            Date,Symbol,Side,Quantity,Price
            2025-11-10,TEAK,Buy,6,24
            2025-11-17,TEAK,Buy,4,29
            """,
            after(
                "Date,Symbol,Side,Quantity,Price\n2025-11-03,TEAK,Buy,10,20\n2025-11-24,TEAK,Sell,5,30\n",
                "TEAK 5/100/50"),
            stops(List.of("row 2", "--backdate")),
            holds("TEAK 15/345/35", "--backdate", "late statement"),
            holds("TEAK 15/345/35")));
  }

  static Step holds(String holdings, String... flags) {
    return new Step(null, List.of(flags), holdings, List.of());
  }

  static Step stops(List<String> words, String... flags) {
    return new Step(null, List.of(flags), null, words);
  }

  static Step after(String csv, String holdings) {
    return new Step(csv, List.of(), holdings, List.of());
  }
}
