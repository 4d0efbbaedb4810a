from pyspark.sql import functions as F
from spark_peer import frame_step, measure


def steps(spark, given):
    def chain(source):
        frame = spark.range(100).toDF("c0")
        for call in range(1, given["calls"] + 1):
            frame = frame.withColumn(f"c{call}", F.col(source(call)) + call)
        return frame

    # Spark overflows its stack on the chain in which each column reads the one before.
    return [frame_step("from the first column", lambda: chain(lambda call: "c0"))]


measure(steps)
