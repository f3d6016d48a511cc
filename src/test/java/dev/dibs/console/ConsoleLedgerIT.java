package dev.dibs.console;

import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Holdings, transactions and gains. */
class ConsoleLedgerIT extends ConsoleFixture {
  @Test
  void aPositionOpenedFromHoldingsAsOfADateKeepsThatDate() throws IOException {
    post(
        """
        {account: 'savings', token: 'ETH', side: 'buy', quantity: '33.066915805160912602', unitPrice: 2000, date: '2026-01-05'},
        {account: 'savings', token: 'ETH', side: 'buy', quantity: 10, unitPrice: 3100, date: '2026-03-01'},
        {account: 'savings', token: 'ETH', side: 'sell', quantity: 20, unitPrice: 2900, date: '2026-04-11'},
        {account: 'savings', token: 'SHIB', side: 'buy', quantity: '9007199254740993', unitPrice: '0.00001'}""");
    visit("ledger?account=savings");
    browser.awaitText("23.066915805160912602", "9,007,199,254,740,993");
    browser.screenshot("ledger");
    browser.choose("[name=date]", "2026-03-15");
    browser.click("Filter");
    browser.awaitText("Holdings of savings as of 2026-03-15");
    browser.click("ETH");
    browser.awaitTexts("h1", "ETH in savings as of 2026-03-15");
    assertThat(browser.texts("dd").get(0)).isEqualTo("43.066915805160912602");
    assertThat(browser.texts("td[data-label=Date]")).containsExactly("2026-03-01", "2026-01-05");
    assertThat(browser.texts(".chart circle")).hasSize(4);
    browser.click("Clear");
    browser.awaitText("23.066915805160912602", "2026-04-11");
  }

  @Test
  void aTransactionShowsItsIdLocalFeeAndReasonsAndEverySide() throws IOException {
    JsonNode posted =
        post(
            """
            {account: 'broker', token: 'ACME', side: 'buy', quantity: 10, unitPrice: 4000, localUnitPrice: 372, fee: 2, localFee: '1.86', date: '2026-01-05'},
            {account: 'broker', token: 'ACME', side: 'split', quantity: 30, date: '2026-02-01'},
            {account: 'broker', token: 'ACME', side: 'withdrawal', quantity: 5, date: '2026-03-01'}""");
    String id = text(posted.get(0), "id");
    dibs.call("correct-transaction", "id", id, "unitPrice", 400, "reason", "price mistyped");

    visit("position?account=broker&token=ACME");
    browser.awaitTexts("td[data-label=Side]", "withdrawal", "split", "buycorrected");
    assertThat(browser.texts("td[data-label=Id]")).endsWith(id);
    assertThat(browser.texts("td[data-label='Local fee']")).containsExactly("–", "–", "1.86");
    browser.awaitText("price mistyped", "First posted as buy 10 at 4,000");
    browser.screenshot("position");
    visit("transactions?account=broker&from=2026-02-01&to=2026-02-28");
    browser.awaitTexts("td[data-label=Side]", "split");
  }

  @Test
  void gainsAreSummedExactlyForAPeriod() {
    post(
        """
        {account: 'fund', token: 'A', side: 'buy', quantity: 2, unitPrice: 10, date: '2024-01-01'},
        {account: 'fund', token: 'A', side: 'sell', quantity: 1, unitPrice: 500, date: '2024-06-01'},
        {account: 'fund', token: 'A', side: 'sell', quantity: 1, unitPrice: '10.1', date: '2025-06-01'},
        {account: 'fund', token: 'B', side: 'buy', quantity: 1, unitPrice: 90, date: '2025-01-01'},
        {account: 'fund', token: 'B', side: 'sell', quantity: 1, unitPrice: '89.7', date: '2025-07-01'}""");
    visit("ledger?account=fund");
    browser.click("Gains");
    browser.awaitTexts(".tile strong", "599.8", "110", "489.8");
    browser.choose("[name=from]", "2025-01-01");
    browser.choose("[name=to]", "2025-12-31");
    browser.click("Filter");
    browser.awaitTexts(".tile strong", "99.8", "100", "-0.2");
    assertThat(browser.texts("td[data-label=Gain]")).containsExactly("0.1", "-0.3");
  }

  @Test
  void gainsKeepCurrenciesApartAndNameTheirPeriodWhichTransactionsKeep() throws IOException {
    post(
        """
        {account: 'abroad', token: 'A', side: 'buy', quantity: 1, unitPrice: 10, currency: 'usd', date: '2024-01-01'},
        {account: 'abroad', token: 'A', side: 'sell', quantity: 1, unitPrice: 12, date: '2025-06-01'},
        {account: 'abroad', token: 'B', side: 'buy', quantity: 1, unitPrice: 900, currency: 'JPY', date: '2024-01-01'},
        {account: 'abroad', token: 'B', side: 'sell', quantity: 1, unitPrice: 700, date: '2025-07-01'}""");
    visit("ledger?account=abroad");
    browser.awaitTexts("td[data-label=Currency]", "USD", "JPY");
    browser.click("Gains");
    browser.awaitText("Gains of abroad over all time");
    visit("gains?account=abroad&from=2025-01-01&to=2025-12-31");
    browser.awaitText("Gains of abroad from 2025-01-01 to 2025-12-31", "Gain (USD)", "Gain (JPY)");
    assertThat(browser.texts(".tile strong"))
        .containsExactly("12", "10", "2", "700", "900", "-200");
    browser.screenshot("gains");
    browser.click("Transactions");
    browser.awaitText("Transactions of abroad from 2025-01-01 to 2025-12-31");
    browser.awaitTexts("td[data-label=Side]", "sell", "sell");
  }

  @Test
  void aTransferLeadsToItsOtherSideAndARatioAndAMemoAreShown() {
    post(
        """
        {account: 'hot', token: 'OLD', side: 'buy', quantity: 3, total: 90, currency: 'EUR', memo: '<b>a gift</b>'},
        {account: 'hot', token: 'OLD', side: 'split', ratio: '10:1'}""");
    dibs.call(
        "post-transfer",
        json(
            "{from: {account: 'hot', token: 'OLD'}, to: {account: 'cold', token: 'NEW'}, quantity: 10, received: 4}"));
    visit("position?account=hot&token=OLD");
    browser.awaitTexts("td[data-label=Side]", "transfer out", "split 10:1", "buy");
    assertThat(browser.texts("td[data-label=Quantity]")).containsExactly("10", "27", "3");
    browser.awaitText("EUR", "Memo: <b>a gift</b>", "where 4 arrived. Cost moved: 30");
    browser.click("NEW in cold");
    browser.awaitText("transfer in", "From OLD in hot, where 10 left");
  }

  @Test
  void aCorrectionShowsWhatItChangedAndLongPricesLeaveTheNotesInSight() throws IOException {
    JsonNode posted =
        post(
            """
            {account: 'exact', token: 'ETH', side: 'buy', quantity: '3.000000000000000007', total: 10000, localTotal: 9100,
             fee: '0.123456789012345678', localFee: '0.112345678901234567', currency: 'USD', localCurrency: 'EUR'}""");
    String id = text(posted.get(0), "id");
    dibs.call("correct-transaction", "id", id, "fee", 2, "reason", "the real fee");
    dibs.call("correct-transaction", "id", id, "localTotal", 9200, "reason", "the real rate");

    visit("transactions?account=exact");
    browser.awaitText(
        "the real fee (fee 0.123456789012345678 → 2)", "the real rate (local total 9,100 → 9,200)");
    assertThat(browser.texts("td[data-label='Unit price']"))
        .containsExactly("3,333.333333333333325555555556");
    browser.awaitText("in USD", "local EUR");
    browser.screenshot("transactions");
    String hidden =
        "const box = document.querySelector('.scroll'); return box.scrollWidth - box.clientWidth";
    assertThat(browser.run(hidden).asInt()).isZero();
  }

  @Test
  void anAccountThatDoesNotExistIsNotShownAsAnEmptyOne() {
    post(
        "{account: 'pension', token: 'A', side: 'buy', quantity: 1, unitPrice: 1, date: '2025-01-01'}");
    for (String view : new String[] {"ledger", "gains", "transactions"}) {
      visit(view + "?account=pensio");
      browser.awaitText("There is no account “pensio”");
    }
    visit("ledger?account=pension&date=2020-01-01");
    browser.awaitText("No holdings");
  }

  private static JsonNode post(String transactions) {
    return dibs.call("post-transaction-batch", json("{transactions: [" + transactions + "]}"))
        .get("transactions");
  }
}
