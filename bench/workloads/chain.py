from pyspark.sql import functions as F
from spark_peer import frame_step, measure


def steps(spark, given):
    def chain(source):
        frame = spark.range(100).toDF("c0")
        for call in range(1, given["calls"] + 1):
            frame = frame.withColumn(f"c{call}", F.col(source(call)) + call)
        return frame

    return [
        frame_step("from the first column", lambda: chain(lambda call: "c0")),
        frame_step("from the one before", lambda: chain(lambda call: f"c{call - 1}")),
    ]


measure(steps)
