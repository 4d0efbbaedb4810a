from spark_peer import Step, frame_answer, measure


def steps(spark, given):
    def run():
        spark.read.csv(given["path"], header=True, inferSchema=True).write.mode("overwrite").parquet("orders")

    return [Step("convert", run, lambda _: frame_answer(spark.read.parquet("orders").selectExpr(*given["checks"])))]


measure(steps)
