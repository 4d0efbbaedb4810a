from spark_peer import Step, measure


def count_in_order(pairs):
    previous, in_order = "", 0
    for key, _ in pairs:
        in_order += previous <= key
        previous = key
    return [in_order]


def steps(spark, given):
    def run():
        pairs = spark.sparkContext.range(0, given["records"], 1, 4).map(lambda i: (str(10**9 + i * 7919 % 999999937), i))
        return pairs.sortByKey().mapPartitions(count_in_order).sum()

    return [Step("walk", run)]


measure(steps)
