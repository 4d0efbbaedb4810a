from pyspark.sql.functions import udf
from spark_peer import Step, measure


def steps(spark, given):
    initials = udf(lambda text: "".join(word[:1] for word in text.split(" ")), "string")
    return [Step("count", lambda: spark.read.parquet(given["path"]).select(initials("l_comment")).distinct().count())]


measure(steps)
