// Keeps stock in a column table. Paste it into spark-shell, started as docs/setup.md shows.
import io.dovetail.api.Dovetail._

val stock = Seq((1, 10), (2, 20), (4, 0)).toDF("id", "qty")
stock.write.format("column").option("key_columns", "id").mode("overwrite").saveAsTable("stock")

putInto("stock", Seq((2, 25), (3, 7)).toDF("id", "qty"))
deleteFrom("stock", spark.table("stock").where($"qty" === 0))

val parts = Seq((4, "screw"), (3, "washer"), (2, "nut"), (1, "bolt")).toDF("id", "name")
sej(parts, spark.table("stock"), "id").show()
spark.sql("DROP TABLE stock")
