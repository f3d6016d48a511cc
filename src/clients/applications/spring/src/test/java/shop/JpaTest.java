package shop;

class JpaTest extends TransactionsTest {
  @Override
  String store() {
    return "jpa";
  }
}
