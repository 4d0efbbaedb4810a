from spark_peer import Step, measure


def steps(spark, given):
    def run():
        words = spark.sparkContext.textFile(given["path"]).flatMap(lambda line: line.split(" "))
        return words.map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b).count()

    return [Step("count", run)]


measure(steps)
