"""The ways to call a function on a table: by row, by column, by group or whole. code.ts lists them."""

import datetime
import decimal
import inspect

import pandas as pd
import pyarrow as pa
from pyspark.sql import types as T
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.pandas import types as conversions

# Spark turns a result of any other class into null.
RESULT_CLASSES = {
    T.BooleanType: bool,
    T.IntegralType: int,
    T.FloatType: float,
    T.DoubleType: float,
    T.DecimalType: decimal.Decimal,
    T.DateType: datetime.date,
    T.TimestampType: datetime.datetime,
    T.BinaryType: (bytes, bytearray, str),
    T.ArrayType: (list, tuple),
    T.MapType: dict,
}

# PySpark 4.1 assumes this zone, and later versions ask for it.
ZONE = {"timezone": "UTC"} if "timezone" in inspect.signature(conversions.to_arrow_type).parameters else {}


def arrow_type_of(data_type):
    return conversions.to_arrow_type(data_type, **ZONE)


class Call:
    def __init__(self, command, form):
        self.function, pickled_type = command
        output = T.StructType.fromJson(form["output"])
        declared = output if form["shape"] in ("partitions", "groups") else output[0].dataType
        # The engine knows a user-defined type only by what stores it.
        self.result_type = pickled_type if T._has_type(pickled_type, T.UserDefinedType) else declared
        self.form = form
        self.fields = T.StructType.fromJson(form["input"]).fields
        self.converters = {}

    def invoke(self, args):
        names = self.form.get("keywords", [])
        if not names:
            return self.function(*args)
        return self.function(*args[: -len(names)], **dict(zip(names, args[-len(names) :])))

    def slices(self, table):
        size = self.form["batchRows"] if self.form["batchRows"] > 0 else max(len(table), 1)
        return (table.slice(start, size) for start in range(0, len(table), size))

    def converter(self, make, data_type, **options):
        if (make, data_type) not in self.converters:
            self.converters[make, data_type] = make(data_type, timezone=self.form["timeZone"], **options)
        return self.converters[make, data_type]

    def series(self, array, data_type):
        series = array.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True)
        return self.converter(conversions._create_converter_to_pandas, data_type, struct_in_pandas="dict")(series)

    def frame(self, table, fields):
        columns = {at: self.series(table.column(at), field.dataType) for at, field in enumerate(fields)}
        return pd.DataFrame(columns).set_axis([field.name for field in fields], axis=1)

    def argument(self, array, data_type):
        if not self.form.get("pandas"):
            return array
        if isinstance(data_type, T.StructType):
            return self.frame(pa.RecordBatch.from_struct_array(array), data_type.fields)
        return self.series(array, data_type)

    def array(self, result, data_type):
        arrow_type = arrow_type_of(data_type)
        if isinstance(result, pd.DataFrame):
            return pa.StructArray.from_arrays(self.columns(result, data_type), fields=list(arrow_type))
        if isinstance(result, pd.Series):
            convert = self.converter(conversions._create_converter_from_pandas, data_type)
            series = convert(result.astype(result.dtype.categories.dtype) if result.dtype == "category" else result)
            try:
                result = pa.Array.from_pandas(series, type=arrow_type)
            except (pa.ArrowInvalid, pa.ArrowTypeError):
                result = pa.Array.from_pandas(series)
        if not isinstance(result, (pa.Array, pa.ChunkedArray)):
            raise TypeError(f"The function should return a pandas.Series or a pyarrow.Array, not {type(result)}.")
        return (result.combine_chunks() if isinstance(result, pa.ChunkedArray) else result).cast(arrow_type)

    def columns(self, result, schema):
        """A result's columns are matched by name, or by position where their labels are no strings."""
        if not isinstance(result, (pd.DataFrame, pa.Table, pa.RecordBatch)):
            raise TypeError(f"The function should return a pandas.DataFrame or Arrow data, not {type(result)}.")
        is_pandas = isinstance(result, pd.DataFrame)
        labels = list(result.columns) if is_pandas else result.schema.names
        if not labels and len(result) == 0:
            return [pa.array([], arrow_type_of(field.dataType)) for field in schema]
        by_name = any(isinstance(label, str) for label in labels) and (is_pandas or self.form["shape"] == "groups")
        fits = set(schema.names) <= set(labels) if by_name else len(labels) >= len(schema)
        if not fits or (len(labels) > len(schema) and self.form["shape"] == "groups"):
            raise ValueError(f"The function returned the columns {labels}, but its schema has {schema.names}.")
        positions = [labels.index(name) for name in schema.names] if by_name else range(len(schema))
        columns = [result.iloc[:, at] if is_pandas else result.column(at) for at in positions]
        return [self.array(column, field.dataType) for column, field in zip(columns, schema)]

    def values(self, results):
        convert = LocalDataToArrowConversion._create_converter(self.result_type)
        converted, arrow_type = [convert(result) for result in results], arrow_type_of(self.result_type)
        try:
            return pa.array(converted, arrow_type)
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            return pa.array(converted).cast(arrow_type)


def by_row(call, table):
    columns = [
        map(ArrowTableToRowsConversion._create_converter(field.dataType), column.to_pylist())
        for field, column in zip(call.fields, table.columns)
    ]
    results = list(map(call.invoke, zip(*columns) if columns else [()] * len(table)))
    expected = next((each for kind, each in RESULT_CLASSES.items() if isinstance(call.result_type, kind)), None)
    if expected and not call.form.get("casts"):
        wrong = bool if expected is int else ()
        results = [each if isinstance(each, expected) and not isinstance(each, wrong) else None for each in results]
    yield [call.values(results)]


def by_column(call, table):
    parts = list(call.slices(table))
    args = ([call.argument(part.column(at), f.dataType) for at, f in enumerate(call.fields)] for part in parts)
    if call.form.get("iterates"):
        results = call.function(each[0] if len(each) == 1 else tuple(each) for each in args)
        checked = [([call.array(result, call.result_type) for result in results], len(table))]
    else:
        checked = [([call.array(call.invoke(each), call.result_type)], len(part)) for each, part in zip(args, parts)]
    for arrays, wanted in checked:
        if sum(map(len, arrays)) != wanted:
            raise ValueError(f"The function returned {sum(map(len, arrays))} values for {wanted} rows.")
        yield from ([array] for array in arrays)


def by_aggregate(call, table):
    """Each row holds the rows of a group, as a list of structs."""
    fields = call.fields[0].dataType.elementType.fields
    results = [
        call.invoke([call.argument(array, field.dataType) for array, field in zip(group.values.flatten(), fields)])
        for group in table.column(0)
    ]
    if call.form.get("pandas"):
        yield [call.array(pd.Series(results), call.result_type)]
    else:
        yield [call.values(each.as_py() if isinstance(each, pa.Scalar) else each for each in results)]


def by_partition(call, tables):
    parts = (part for table in tables for part in call.slices(table))
    inputs = (call.frame(part, call.fields) for part in parts) if call.form.get("pandas") else parts
    for result in call.function(inputs):
        yield call.columns(result, call.result_type)


def by_group(call, table):
    """The columns are the number of the group, the keys, and a struct for each side."""
    first_side = len(call.fields) - call.form["sides"]
    takes_key = len(inspect.getfullargspec(call.function).args) > call.form["sides"]
    is_pandas, iterates = call.form.get("pandas"), call.form.get("iterates")

    def side(group, at):
        rows = pa.RecordBatch.from_struct_array(group.column(at).drop_null())
        if is_pandas:
            rows = call.frame(rows, call.fields[at].dataType.fields)
        return iter([rows]) if iterates else rows if is_pandas else pa.Table.from_batches([rows])

    def key(group, at):
        return call.series(group.column(at)[:1], call.fields[at].dataType)[0] if is_pandas else group.column(at)[0]

    start = 0
    for size in table.column(0).value_counts().field("counts").to_pylist():
        group, start = table.slice(start, size), start + size
        args = [side(group, at) for at in range(first_side, len(call.fields))]
        keys = [tuple(key(group, at) for at in range(1, first_side))] if takes_key else []
        results = call.function(*keys, *args)
        for result in results if iterates else [results]:
            yield call.columns(result, call.result_type)


SHAPES = {"rows": by_row, "columns": by_column, "aggregate": by_aggregate, "groups": by_group}
OUTPUT_BYTES = 4 << 20


def stream_of(batches):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batches[0].schema) as stream:
        stream.write_table(pa.Table.from_batches(batches).combine_chunks())
    return sink.getvalue()


def run(command, form, inputs):
    """The results as Arrow streams, each of many small results or one large one."""
    call, tables = Call(command, form), (pa.ipc.open_stream(data).read_next_batch() for data in inputs)
    results = by_partition(call, tables) if form["shape"] == "partitions" else SHAPES[form["shape"]](call, next(tables))
    pending, size = [], 0
    for columns in results:
        pending.append(pa.RecordBatch.from_arrays(columns, [str(at) for at in range(len(columns))]))
        size += pending[-1].nbytes
        if size >= OUTPUT_BYTES:
            yield stream_of(pending)
            pending, size = [], 0
    if pending:
        yield stream_of(pending)
