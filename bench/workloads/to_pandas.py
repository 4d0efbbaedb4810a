"""A million rows as a pandas frame."""

from spark_peer import Step, measure

COLUMNS = {"numbers": ["id", "price"], "with strings": ["id", "price", "code", "remark"]}


def checksum(frame):
    sums = [float((column.str.len() if column.dtype.kind == "O" else column).sum()) for _, column in frame.items()]
    return {"rows": [[len(frame), *sums]]}


def steps(spark, given):
    spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", "true")
    items = spark.read.parquet(given["items"])
    return [Step(name, lambda names=names: items.select(names).toPandas(), checksum) for name, names in COLUMNS.items()]


measure(steps)
