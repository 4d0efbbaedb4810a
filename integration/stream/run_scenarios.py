"""Runs the scenarios of scenarios.ts on Spark, and writes each one's batches and watermarks as JSON."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

with open(sys.argv[1]) as file:
    job = json.load(file)

os.environ.pop("SPARK_REMOTE", None)
settings = {
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.codegen.wholeStage": "false",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    # Hadoop's default runs a process for each checkpoint file.
    "spark.sql.streaming.checkpointFileManagerClass": (
        "org.apache.spark.sql.execution.streaming.checkpointing.FileSystemBasedCheckpointFileManager"
    ),
    "spark.sql.streaming.checkpoint.fileChecksum.enabled": "false",
}
spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
spark.sparkContext.setLogLevel("ERROR")


def events(name):
    return spark.readStream.schema(job["schema"]).option("maxFilesPerTrigger", 1).json(os.path.join(job["folder"], name))


def run(scenario):
    frame = spark.sql(scenario["sql"])
    if "method" in scenario:
        frame = getattr(frame, scenario["method"])(scenario["keys"])
    batches = []
    writer = frame.select(F.to_json(F.struct("*"))).writeStream.outputMode(scenario["mode"]).trigger(availableNow=True)
    query = writer.foreachBatch(lambda rows, _: batches.append(sorted(row[0] for row in rows.collect()))).start()
    query.awaitTermination()
    marks = [progress["eventTime"].get("watermark") for progress in query.recentProgress]
    return [{"rows": rows, "watermark": mark} for rows, mark in zip(batches, marks)]


def attempt(scenario):
    try:
        return run(scenario)
    except Exception as error:  # One failed scenario must not hide the others.
        return str(error)[:500]


for view in "ab":
    events(view).withWatermark("t", "5 seconds").createTempView(view)
events("a").createTempView("raw")
with ThreadPoolExecutor(2) as pool, open(job["output"], "w") as file:
    json.dump(list(pool.map(attempt, job["scenarios"])), file)
spark.stop()
