import json
import sys

from spark_peer import Step, measure


def steps(spark, given):
    table = given["options"] | given["sparkOptions"] | {given["tableOption"]: "spark_orders"}

    def write():
        orders = spark.read.parquet(f"{given['folder']}/orders.parquet")
        orders.write.format(given["format"]).options(**table).mode("overwrite").save()

    def read():
        return spark.read.format(given["format"]).options(**table).load().selectExpr(given["check"]).first()[0]

    return [Step("write", write, lambda _: {"rows": []}), Step("read", read)]


with open(sys.argv[1]) as file:
    measure(steps, {"spark.jars.packages": json.load(file)["input"]["sparkPackage"]})
