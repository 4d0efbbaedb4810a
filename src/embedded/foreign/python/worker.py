"""Calls the Python functions of PySpark clients on Arrow data. The other end is worker.ts.

Values are converted by PySpark's own converters, so that a function sees what it would see on Spark.
"""

import importlib.util
import json
import os
import pickle
import signal
import struct
import sys
import traceback

INPUT_WANTED, OUTPUT, DONE, FAILED = 1, 2, 3, 4
reader, writer = open(3, "rb", closefd=False), open(3, "wb", closefd=False)


def receive():
    header = reader.read(4)
    if not header:
        os._exit(0)
    return reader.read(struct.unpack("<I", header)[0])


def send(kind, body=b""):
    writer.write(struct.pack("<II", kind, len(body)))
    writer.write(body)
    writer.flush()


def next_input():
    send(INPUT_WANTED)
    return receive()


class Refusal(Exception):
    """A condition and a message, where a traceback would tell the user nothing."""


def prepare(form):
    own = "%d.%d" % sys.version_info[:2]
    if form["version"] != own:
        message = f"Python in worker has different version: {own} than that in driver: {form['version']}."
        raise Refusal("PYTHON_VERSION_MISMATCH", f"{message} Set PYSPARK_PYTHON where the server runs.")
    sys.path[:0] = [path for path in form["pythonPath"] if path not in sys.path]
    importlib.invalidate_caches()
    if "workingFolder" in form:
        os.chdir(form["workingFolder"])
        from pyspark import util

        if not util.is_remote_only():
            from pyspark import SparkFiles

            SparkFiles._root_directory, SparkFiles._is_running_on_worker = form["workingFolder"], True
    if "remote" in form:
        # The function may refer to its session, which must be there when it is unpickled.
        os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
        from pyspark.sql import SparkSession

        SparkSession.builder.remote(form["remote"]).getOrCreate()


def start_task(form):
    from pyspark.taskcontext import TaskContext

    task = TaskContext._getOrCreate()
    task._stageId = task._attemptNumber = 0
    task._partitionId = task._taskAttemptId = form.get("partitionId", 0)
    task._localProperties = {"streaming.sql.batchId": str(form["batchId"])} if "batchId" in form else {}


def check_accumulators():
    from pyspark.accumulators import _accumulatorRegistry

    if _accumulatorRegistry:
        _accumulatorRegistry.clear()
        raise Refusal("NOT_IMPLEMENTED", "An accumulator in a function that runs in the server is not supported.")


def take_micro_batch(command, form):
    """The worker is a client of the stream's own session, where the rows have an id."""
    from pyspark.sql import SparkSession
    from pyspark.sql.connect.dataframe import DataFrame
    from pyspark.sql.connect.plan import CachedRemoteRelation

    spark = SparkSession.active()
    frame = DataFrame(CachedRemoteRelation(form["frameId"], spark), spark)
    if form["shape"] == "foreachBatch":
        command(frame, form["batchId"])
    else:
        list(command[0](0, frame.toLocalIterator()))


def main():
    # Ctrl-C reaches the whole process group, and the server decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    own_folder = sys.path.pop(0)
    loaded = (None, None)
    while True:
        payload, details = receive(), json.loads(receive())
        try:
            description, _, pickled = payload.partition(b"\n")
            form = {**json.loads(description), **details}
            if loaded[0] != payload:
                prepare(form)
                loaded = (payload, pickle.loads(pickled))
            start_task(form)
            if "remote" in form:
                take_micro_batch(loaded[1], form)
            else:
                for output in load_shapes(own_folder).run(loaded[1], form, iter(next_input, b"")):
                    send(OUTPUT, output)
            check_accumulators()
            outcome = (DONE,)
        except Refusal as refusal:
            outcome = (FAILED, json.dumps(refusal.args).encode())
        except BaseException:
            outcome = (FAILED, json.dumps(["PYTHON_EXCEPTION", traceback.format_exc()]).encode())
        sys.stdout.flush()
        send(*outcome)


def load_shapes(folder):
    """Under a name of its own, so that it hides no module of the user's."""
    name = "_faisca_shapes"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, os.path.join(folder, "shapes.py"))
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]


main()
