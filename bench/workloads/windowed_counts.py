import time
from tempfile import TemporaryDirectory

from pyspark.sql import functions as F
from spark_peer import Step, measure


def steps(spark, given):
    batches = given["batches"]

    def run():
        with TemporaryDirectory() as checkpoint:
            query = (
                spark.readStream.format("rate-micro-batch")
                .option("rowsPerBatch", given["rows"])
                .load()
                .withWatermark("timestamp", "10 seconds")
                .groupBy(F.window("timestamp", "10 seconds"), F.expr("value % 1000"))
                .count()
                .writeStream.start(format="noop", outputMode="update", checkpointLocation=checkpoint)
            )
            while query.isActive and (query.lastProgress or {"batchId": -1})["batchId"] < batches - 1:
                time.sleep(0.02)
            query.stop()
            return sum(report["stateOperators"][0]["numRowsUpdated"] for report in query.recentProgress[:batches])

    return [Step(f"{batches} batches", run)]


measure(steps)
