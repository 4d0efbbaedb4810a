import json
import subprocess
import sys
from pathlib import Path

from spark_peer import Step, measure


def steps(spark, given):
    table = given["options"] | given["sparkOptions"] | {given["tableOption"]: "spark_orders"}

    def write():
        orders = spark.read.parquet(f"{given['folder']}/orders.parquet")
        orders.write.format(given["format"]).options(**table).mode("overwrite").save()

    def read():
        return spark.read.format(given["format"]).options(**table).load().selectExpr(given["check"]).first()[0]

    return [Step("write", write, lambda _: {"rows": []}), Step("read", read)]


def connector_jar(given) -> str:
    folder = Path(given["jars"])
    if not any(folder.glob("*.jar")):
        copy = [f"-Dartifact={given['sparkPackage']}", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "dependency:copy", *copy], check=True)
    return str(next(folder.glob("*.jar")))


with open(sys.argv[1]) as file:
    measure(steps, {"spark.jars": connector_jar(json.load(file)["input"])})
