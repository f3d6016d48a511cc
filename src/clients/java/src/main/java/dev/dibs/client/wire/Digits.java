package dev.dibs.client.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.node.NumericNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A JSON number as it was written. Jackson's own nodes would respell 1.10, 1e400 and -0. */
final class Digits extends NumericNode {
  private static final long serialVersionUID = 1;

  /** Spelling out 1e999999999 would take minutes and gigabytes. */
  private static final int MOST_INTEGER_DIGITS = 10_000;

  private final String text;
  private final boolean integral;

  Digits(String text, boolean integral) {
    this.text = text;
    this.integral = integral;
  }

  @Override
  public String asText() {
    return text;
  }

  @Override
  public JsonToken asToken() {
    return integral ? JsonToken.VALUE_NUMBER_INT : JsonToken.VALUE_NUMBER_FLOAT;
  }

  @Override
  public JsonParser.NumberType numberType() {
    return integral ? JsonParser.NumberType.BIG_INTEGER : JsonParser.NumberType.BIG_DECIMAL;
  }

  @Override
  public boolean isIntegralNumber() {
    return integral;
  }

  @Override
  public boolean isFloatingPointNumber() {
    return !integral;
  }

  @Override
  public Number numberValue() {
    return integral ? bigIntegerValue() : decimalValue();
  }

  @Override
  public BigDecimal decimalValue() {
    return new BigDecimal(text);
  }

  @Override
  public BigInteger bigIntegerValue() {
    BigDecimal value = decimalValue();
    if (Math.abs((long) value.scale()) > MOST_INTEGER_DIGITS) {
      throw new ArithmeticException("the exponent of the number is too large for an integer");
    }
    return value.toBigInteger();
  }

  @Override
  public int intValue() {
    return bigIntegerValue().intValue();
  }

  @Override
  public long longValue() {
    return bigIntegerValue().longValue();
  }

  @Override
  public double doubleValue() {
    return Double.parseDouble(text);
  }

  @Override
  public float floatValue() {
    return Float.parseFloat(text);
  }

  @Override
  public boolean canConvertToInt() {
    return canConvertToLong() && bigIntegerValue().bitLength() < Integer.SIZE;
  }

  @Override
  public boolean canConvertToLong() {
    return Math.abs(doubleValue()) < 1e19 && bigIntegerValue().bitLength() < Long.SIZE;
  }

  @Override
  public void serialize(JsonGenerator out, SerializerProvider provider) throws IOException {
    out.writeNumber(text);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Digits digits && digits.text.equals(text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}
