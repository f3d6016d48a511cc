package shop;

class JdbcTest extends TransactionsTest {
  @Override
  String store() {
    return "jdbc";
  }
}
