from itertools import count, islice

from spark_peer import Step, measure


def steps(spark, given):
    numbers = count()

    def run():
        texts = (f"select {n} + count(*) as n from range(100)" for n in islice(numbers, given["count"]))
        return sum(spark.sql(text).collect()[0].n for text in texts)

    return [Step(f"{given['count']} queries", run)]


measure(steps)
