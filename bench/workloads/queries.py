"""A set of SQL queries over Parquet tables."""

from spark_peer import frame_step, measure


def steps(spark, given):
    for name, path in given["tables"].items():
        spark.read.parquet(path).createOrReplaceTempView(name)
    return [frame_step(name, lambda sql=sql: spark.sql(sql)) for name, sql in given["queries"].items()]


measure(steps)
