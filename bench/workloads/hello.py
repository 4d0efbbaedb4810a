from pyspark.sql import functions as F
from spark_peer import frame_step, measure

measure(lambda spark, _: [frame_step("process", lambda: spark.range(1000).groupBy((F.col("id") % 3).alias("key")).count())])
