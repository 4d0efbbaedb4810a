"""Compiles a Scala workload with the compiler among PySpark's jars, and becomes the Spark that runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pyspark
from spark_peer import SETTINGS

source, job = Path(sys.argv[1]), sys.argv[2]
home = Path(pyspark.__file__).parent
java = Path(os.environ["JAVA_HOME"], "bin", "java") if "JAVA_HOME" in os.environ else "java"
sources = [Path(__file__).with_name("ScalaPeer.scala"), source]
compiler = [java, "-cp", home / "jars" / "*", "scala.tools.nsc.Main", "-usejavacp"]
subprocess.run([*compiler, "-d", "workload.jar", *sources], check=True)

os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
os.environ["SPARK_HOME"] = str(home)
settings = [f"--conf={key}={value}" for key, value in SETTINGS.items()]
submit = home / "bin" / "spark-submit"
os.execv(submit, [submit, *settings, "--class", source.stem, "workload.jar", job])
