import io.dovetail.api.Dovetail;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Keeps stock in a column table. Run it with spark-submit, as docs/setup.md shows. */
public final class StockJob {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("stock").getOrCreate();

    spark.sql(
        "CREATE OR REPLACE TABLE stock (id INT, qty INT) USING column OPTIONS (key_columns 'id')");
    spark.sql("INSERT INTO stock VALUES (1, 10), (2, 20)");

    Dataset<Row> delivery = spark.sql("VALUES (2, 25), (3, 7)");
    Dovetail.putInto("stock", delivery);

    Dataset<Row> parts = spark.sql("VALUES (3, 'washer'), (2, 'nut'), (1, 'bolt') AS p(id, name)");
    Dovetail.sej(parts, spark.table("stock"), "id").show();
    spark.sql("DROP TABLE stock");
    spark.stop();
  }
}
