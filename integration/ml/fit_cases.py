"""Fits the cases of cases.ts with PySpark, and writes what agreement.test.ts compares."""

import json
import os
import sys

from pyspark.ml import Pipeline, classification, clustering, evaluation, feature, recommendation, regression
from pyspark.ml.linalg import Matrix, SparseVector, Vector
from pyspark.sql import SparkSession

MODULES = [classification, clustering, evaluation, feature, recommendation, regression]


def build(name, params):
    return next(getattr(module, name) for module in MODULES if hasattr(module, name))(**params)


def plain(value):
    if isinstance(value, SparseVector):
        return {"size": value.size, "indices": value.indices.tolist(), "values": value.values.tolist()}
    if isinstance(value, Vector):
        return {"values": value.toArray().tolist()}
    if isinstance(value, Matrix):
        return value.toArray().tolist()
    if isinstance(value, list):
        return [plain(each) for each in value]
    return value


def attribute(model, path):
    for name in path.split("."):
        model = getattr(model, name)
    return model.toArray().tolist() if isinstance(model, Vector) else plain(model)


def run(case, frame):
    held = case.get("holdOut")
    training, test = (frame.where(f"NOT ({held})"), frame.where(held)) if held else (frame, frame)
    model = Pipeline(stages=[build(*stage) for stage in case["stages"]]).fit(training)
    result = model.transform(test)
    outputs = case.get("outputs", [])
    return {
        "attributes": {path: attribute(model.stages[-1], path) for path in case.get("attributes", [])},
        "outputs": [plain(list(row)) for row in result.select(outputs).head(40)] if outputs else [],
        "metrics": [build(*each).evaluate(result) for each in case.get("metrics", [])],
    }


with open(sys.argv[1]) as file:
    job = json.load(file)
os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.sql.shuffle.partitions": "1"}
settings["spark.driver.extraJavaOptions"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xss16m"
# On so little data, compiling and replanning queries takes longer than running them.
settings.update({"spark.sql.codegen.wholeStage": "false", "spark.sql.adaptive.enabled": "false"})
spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
spark.sparkContext.setLogLevel("OFF")
frames = {name: spark.read.load(**source).cache() for name, source in job["sources"].items()}
with open(sys.argv[2], "w") as file:
    for name, case in job["cases"].items():
        print(f"Fitting: {name}", file=sys.stderr)
        print(json.dumps([name, run(case, frames[case["data"]])]), file=file, flush=True)
spark.stop()
