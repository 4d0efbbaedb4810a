"""The main function of Spark's process. It mirrors contestant.ts, and the types of workload.ts."""

import atexit
import datetime
import decimal
import inspect
import json
import math
import os
import resource
import subprocess
import sys
import time
from typing import Any, Callable, NamedTuple

from pyspark.sql import DataFrame, SparkSession

SETTINGS = {
    "spark.driver.memory": "8g",
    "spark.sql.shuffle.partitions": "4",
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.sql.session.timeZone": "UTC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}

SAIL_SERVER = """
import signal, pysail.spark
server = pysail.spark.SparkConnectServer()
server.start(background=True)
print("sc://%s:%d" % server.listening_address)
signal.pause()
"""


class Step(NamedTuple):
    name: str
    run: Callable[[], Any]
    answer: Callable[[Any], dict] = lambda value: {"rows": [[value]]}


def cell(value: Any) -> Any:
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="milliseconds").removesuffix("T00:00:00.000")
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, int) and abs(value) >= 2**53:
        return str(value)
    return value


def frame_answer(frame: DataFrame, rows: list | None = None) -> dict:
    return {
        "columns": [[field.name, field.dataType.simpleString()] for field in frame.schema],
        "rows": [[cell(value) for value in row] for row in (frame.collect() if rows is None else rows)],
    }


def frame_step(name: str, build: Callable[[], DataFrame]) -> Step:
    """Times building a frame and collecting it."""

    def run() -> tuple[DataFrame, list]:
        frame = build()
        return frame, frame.collect()

    return Step(name, run, lambda result: frame_answer(*result))


def start_session(uses_rdds: bool, settings: dict) -> SparkSession:
    """Under `npm run cluster` it is a client of the Connect server, or for RDDs an application of the same size."""
    master, remote = os.environ.get("FAISCA_CLUSTER_MASTER"), os.environ.pop("SPARK_REMOTE", None)
    if master and not uses_rdds:
        return SparkSession.builder.remote(remote).config("spark.sql.session.timeZone", "UTC").getOrCreate()
    cores = {"spark.cores.max": "2", "spark.executor.cores": "1"} if master else {}
    spark = SparkSession.builder.master(master or "local[2]").config(map=SETTINGS | cores | settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def start_server(name: str) -> str:
    """The address of a Connect server that ends with this process. Each has a process of its own."""
    if name == "faisca":
        main = os.path.join(os.path.dirname(__file__), "../../dist/cli/main.js")
        command = ["node", main, "serve", "--port", "0", "--master", "local[2]"]
    else:
        command = [sys.executable, "-uc", SAIL_SERVER]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"RUST_LOG": "error"})
    atexit.register(server.terminate)
    return server.stdout.readline().split()[-1]


def measure(contestant: Callable[[SparkSession, Any], list[Step]], settings: dict | None = None) -> None:
    with open(sys.argv[1]) as file:
        job = json.load(file)
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    if job["contestant"] == "spark":
        spark = start_session(uses_rdds="sparkContext" in inspect.getsource(sys.modules[contestant.__module__]), settings=settings or {})
    else:
        os.environ["SPARK_REMOTE"] = start_server(job["contestant"])
        spark = SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()
    steps = contestant(spark, job["input"])
    results: list[dict] = [{"name": step.name, "seconds": []} for step in steps]
    for round_number in range(1, job["rounds"] + 1):
        for step, result in zip(steps, results):
            if "error" in result:
                continue
            try:
                start = time.perf_counter()
                value = step.run()
                result["seconds"].append(time.perf_counter() - start)
                if round_number == job["rounds"]:
                    result["answer"] = step.answer(value)
                    if job["contestant"] == "sail":  # Its decimals have other scales than Spark's.
                        result["answer"].pop("columns", None)
            except Exception as error:  # One failed step must not hide the others.
                result["error"] = str(error)
    spark.stop()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    with open(job["output"], "w") as file:
        json.dump({"steps": results, "peakBytes": peak}, file)
