"""Keeps stock in a column table. Run it with spark-submit, as docs/setup.md shows."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.appName("stock").getOrCreate()

stock = spark.createDataFrame([(1, 10), (2, 20)], "id INT, qty INT")
stock.write.format("column").option("key_columns", "id").mode("overwrite").saveAsTable("stock")

delivery = spark.createDataFrame([(2, 24), (3, 7)], "id INT, qty INT")
spark.sql("PUT INTO stock SELECT * FROM {df}", df=delivery)
spark.sql("UPDATE stock SET qty = qty + :n WHERE id = :id", args={"n": 1, "id": 2})

parts = spark.createDataFrame([(3, "washer"), (2, "nut"), (1, "bolt")], "id INT, name STRING")
spark.sql("SELECT * FROM sej({parts}, stock, `id)", parts=parts).show()
spark.sql("DROP TABLE stock")
