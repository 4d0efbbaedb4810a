"""Runs inside Spark's Python worker, and passes Arrow batches to and from one Node process that outlives the task.

CONFIG (JSON) and PAYLOAD (bytes that only Node reads) are set by the pickle that carries this file.
"""
import base64, ctypes, fcntl, gc, glob, gzip, json, os, shutil, signal, socket, struct, subprocess, sys, types, zipimport

import pyarrow as pa
from pyspark import SparkFiles, TaskContext
from pyspark.accumulators import _accumulatorRegistry
from pyspark.sql.types import _parse_datatype_json_string

# The kinds of frame, as in frames.ts.
START, BATCH, END, PULL, FAILURE, UPDATES = range(6)
HEADER = struct.Struct("<II")
config = json.loads(CONFIG)
state = sys.modules.setdefault("faisca_bridge", types.ModuleType("faisca_bridge")).__dict__


def failure(description):
    return RuntimeError("FAISCA_FAILURE<%s>" % base64.b64encode(description).decode())


def refusal(condition, message):
    return failure(json.dumps({"name": "SparkError", "condition": condition, "message": message}).encode())


def unpack(pack, root):
    with gzip.open(pack) as source:
        for entry in json.loads(source.read(struct.unpack("<I", source.read(4))[0])):
            path = os.path.join(root, entry["path"])
            os.makedirs(os.path.dirname(path), exist_ok=True)
            content = source.read(entry.get("size", 0))
            if os.path.lexists(path):
                continue
            if "link" in entry:
                os.symlink(os.path.join(root, entry["link"]), path)
            else:
                with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o700), "wb") as target:
                    target.write(content)


def install():
    """Unpacks the session's packs, once for each executor. Gives the session's folder and the root of its modules."""
    places = [SparkFiles.getRootDirectory(), os.getcwd(), *glob.glob(os.path.join(os.getcwd(), "*", ""))]
    folder = next(os.path.abspath(place) for place in places if os.path.exists(os.path.join(place, config["runtime"])))
    root = os.path.join(folder, "faisca-modules")
    for pack in glob.glob(os.path.join(glob.escape(folder), "faisca-*.pack")):
        if not os.path.exists(pack + ".unpacked"):
            with open(root + ".lock", "w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not os.path.exists(pack + ".unpacked"):
                    unpack(pack, root)
                    open(pack + ".unpacked", "w").close()
    return folder, root


def die_with_parent():
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)


class Node:
    def __init__(self, folder, root):
        program = os.path.join(root, config["node"]) if config["shipped"] else shutil.which(config["node"])
        if not program:
            raise refusal("NODE_NOT_FOUND", config["missingNode"])
        # One socket for each way, because Node reads without blocking and writes with it.
        (self.requests, their_input), (self.replies, their_output) = socket.socketpair(), socket.socketpair()
        descriptors = [their_input.fileno(), their_output.fileno()]
        self.process = subprocess.Popen(
            [program, *config["flags"], os.path.join(root, config["main"]), *map(str, descriptors)],
            stdin=subprocess.DEVNULL, stdout=2, pass_fds=descriptors, preexec_fn=die_with_parent, cwd=folder,
            env={**os.environ, "FAISCA_MODULE_ROOT": root, "FAISCA_FILES_DIRECTORY": folder})
        their_input.close()
        their_output.close()
        self.reader = self.replies.makefile("rb")

    def send(self, kind, body=b""):
        self.requests.sendall(HEADER.pack(kind, len(body)))
        self.requests.sendall(body)

    def receive(self):
        header = self.reader.read(HEADER.size)
        if len(header) < HEADER.size:
            raise ConnectionError()
        kind, size = HEADER.unpack(header)
        body = self.reader.read(size)
        if len(body) < size:
            raise ConnectionError()
        return kind, body


def stream_of(batch):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return memoryview(sink.getvalue())


def shorten_next_task():
    """Between tasks the worker collects garbage and reads the index of each zip on its path once for each package."""
    if not gc.get_freeze_count():
        gc.freeze()
    for path, importer in list(sys.path_importer_cache.items()):
        if isinstance(importer, zipimport.zipimporter):
            del sys.path_importer_cache[path]


def report(updates):
    """The worker sends its accumulators when the task has succeeded, and Spark Connect passes them to the client."""
    value = "FAISCA_UPDATES<%s>" % base64.b64encode(updates).decode()
    _accumulatorRegistry["faisca-%d" % len(_accumulatorRegistry)] = types.SimpleNamespace(_value=value)


def exchange(batches):
    """Node asks for each input batch, so neither side ever writes while the other does."""
    place = install()
    key = json.dumps([place, config["node"], config["flags"]])
    node = state.pop(key, None)
    if not node or node.process.poll() is not None:
        node = Node(*place)
    task = TaskContext.get()
    batches = iter(batches)
    try:
        node.send(START, struct.pack("<III", task.stageId(), task.partitionId(), task.attemptNumber()) + PAYLOAD)
        while key not in state:
            kind, body = node.receive()
            if kind == BATCH:
                yield from pa.ipc.open_stream(body)
            elif kind == PULL:
                batch = next(batches, None)
                node.send(END) if batch is None else node.send(BATCH, stream_of(batch))
            elif kind == UPDATES:
                report(body)
            else:
                state[key] = node
                if kind == FAILURE:
                    raise failure(body)
    except ConnectionError:
        node.process.kill()
        raise refusal("EXECUTOR_LOST", config["lostNode"] % node.process.wait()) from None
    finally:
        shorten_next_task()
        if state.get(key) is not node:
            node.process.kill()
            node.process.wait()


def argument_batches(arguments):
    try:
        for each in arguments:
            arrays = list(each) if isinstance(each, tuple) else [each]
            if not arrays:
                raise IndexError()
            yield pa.RecordBatch.from_arrays(arrays, [str(index) for index in range(len(arrays))])
    except IndexError:
        # Spark counts the rows of a batch by its first argument.
        message = "On a cluster, SQL cannot call a registered function without arguments. Pass it one, such as 0."
        raise refusal("NOT_IMPLEMENTED", message) from None


def scalar(arguments):
    """An Arrow UDF gets an array, or a tuple of them, and gives an array."""
    return (batch.column(0) for batch in exchange(argument_batches(arguments)))


def scalar_as_pandas(arguments):
    """Spark 4.0 has only pandas UDFs, whose conversions lose values. For this task they pass Arrow through instead."""
    import pandas as pd
    from unittest.mock import patch
    from pyspark.sql.pandas.serializers import ArrowStreamPandasUDFSerializer

    results = []
    with patch.multiple(
        ArrowStreamPandasUDFSerializer,
        arrow_to_pandas=lambda _, column: column.chunk(0),
        _create_batch=lambda _, series: pa.RecordBatch.from_arrays([results.pop()], ["_0"]),
    ):
        for array in scalar(arguments):
            results.append(array)
            yield pd.Series(False, index=range(len(array)))


FORMS = {"mapInArrow": exchange, "scalarArrow": scalar, "scalarPandas": scalar_as_pandas}
command = (FORMS[config["form"]], _parse_datatype_json_string(config["type"]))
