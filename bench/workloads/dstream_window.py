from threading import Event

from pyspark.streaming import StreamingContext
from spark_peer import Step, measure

INTERVAL = 0.125


def steps(spark, given):
    sc = spark.sparkContext

    def run():
        ssc = StreamingContext(sc, INTERVAL)
        totals, done = [], Event()

        def add_up(counts):
            if not done.is_set():
                totals.append(counts.values().sum())
            if len(totals) == given["batches"]:
                done.set()

        lines = ssc.queueStream([sc.textFile(given["path"]) for _ in range(given["batches"])])
        pairs = lines.flatMap(lambda line: line.split(" ")).map(lambda word: (word, 1))
        pairs.reduceByKeyAndWindow(lambda a, b: a + b, None, 3 * INTERVAL, INTERVAL, 2).foreachRDD(add_up)
        ssc.start()
        done.wait()
        ssc.stop(False)
        return sum(totals)

    return [Step("count", run)]


measure(steps)
