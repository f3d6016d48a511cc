package dev.dibs.cli.csv.sheet;

import dev.dibs.cli.output.Failure;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * What a column can hold, and the headers that say so, the most telling first. A new header for a
 * date, a time or an amount would change the keys of old files, so it goes in {@link Guesses}.
 */
public enum Field {
  DATE(
      "date tradedate transactiondate executiondate datetime dateandtime timestamp executedat "
          + "filledat executiontime tradetime transactiontime utctime dateutc timestamputc timeutc "
          + "activitydate rundate createdat datum fecha day when"),
  TIME("time timeofday uhrzeit zeit heure hora"),
  ACCOUNT("account accountname"),
  TOKEN(
      "token symbol ticker tickersymbol asset baseasset basecurrency coin cryptocurrency crypto "
          + "instrument isin security stock assetname product pair market"),
  SIDE(
      "side buysell buyorsell bs tradeside orderside direction action tradetype transactiontype "
          + "type operation transcode activity transaction kind typ"),
  QUANTITY(
      "quantity qty quantitytransacted filledquantity filledqty executedquantity executedqty "
          + "executed filled shares noofshares numberofshares units size volume vol menge anzahl "
          + "quantité cantidad amount"),
  UNIT_PRICE(
      "unitprice priceperunit pricepershare priceshare pricepercoin pricepertoken executionprice"
          + " fillprice tradeprice tprice averageprice avgprice price priceattransaction"
          + " spotpriceattransaction spotprice shareprice unitcost rate kurs preis prix precio"),
  FEE("fee totalfee totalfees gebühr gebühren frais comisión"),
  LOCAL_UNIT_PRICE("localunitprice localprice unitpricelocal pricelocal"),
  LOCAL_FEE("localfee feelocal"),
  CURRENCY(
      "pricecurrency spotpricecurrency quotecurrency quoteasset currency ccy instrumentcurrency "
          + "tradecurrency currencyprimary"),
  FEE_CURRENCY("feecurrency feeasset feecoin feeccy commissioncurrency commissionasset"),
  STATUS("status orderstatus state"),
  KEY("key"),
  /** A total after the fee comes first, since it shows a charge that was missed. */
  TOTAL(
      "netamount nettotal netcash netproceeds netvalue total totalamount totalvalue totalcost "
          + "totalprice totaltradevalue transactionamount receivedpaidamount settlementamount "
          + "amount betrag gesamtbetrag bedrag montant importe importo grossamount subtotal "
          + "quoteamount quoteqty tradevalue trademoney consideration proceeds value cost"),
  TOTAL_CURRENCY("totalcurrency settlementcurrency accountcurrency"),
  EXCHANGE_RATE(
      "exchangerate fxrate basefxrate fxratetobase conversionrate wechselkurs wisselkoers"),
  LOCAL_TOTAL("localtotal"),
  REASON("reason"),
  SENT(""),
  SENT_CURRENCY(""),
  RECEIVED(""),
  RECEIVED_CURRENCY("");

  private final String headers;

  Field(String headers) {
    this.headers = headers;
  }

  static Field named(String name) {
    String letters = String.join("", Cells.words(name));
    for (Field field : values()) {
      if (field.label().replace("_", "").equals(letters)) {
        return field;
      }
    }
    if (letters.equals("price")) {
      return UNIT_PRICE;
    }
    List<String> labels = Arrays.stream(values()).map(Field::label).toList();
    throw Failure.badInput(
        "--column has no field " + name + ". The fields are " + String.join(", ", labels) + ".");
  }

  /** Headers in lower case, with only their letters. */
  List<String> headers() {
    return headers.isEmpty() ? List.of() : List.of(headers.split(" ", -1));
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
