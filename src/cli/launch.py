"""Runs a PySpark script as `python script.py` would. PySpark refuses a master beside SPARK_REMOTE, so it is dropped."""

import runpy
import sys

del sys.path[0], sys.argv[0]

from pyspark.sql import SparkSession

validate = SparkSession.Builder._validate_startup_urls


def validate_without_master(builder):
    builder._options.pop("spark.master", None)
    validate(builder)


SparkSession.Builder._validate_startup_urls = validate_without_master
runpy.run_path(sys.argv[0], run_name="__main__")
