from spark_peer import Step, measure


def steps(spark, given):
    def run():
        pairs = spark.sparkContext.range(0, given["records"], 1, 4).map(lambda i: (i * 7919 % 1000003, i * 0.5))
        return pairs.reduceByKey(lambda a, b: a + b).count()

    return [Step("count", run)]


measure(steps)
