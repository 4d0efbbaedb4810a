// A Python that has pyspark, for the test cluster, the benchmarks and the protocol generator.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SPARK_VERSION = process.env.SPARK_VERSION ?? '4.1.2';
export const CACHE = fileURLToPath(new URL('../.cache', import.meta.url));

/** PYSPARK_PYTHON if that is set, and otherwise a virtual environment under .cache/, installed on first use. */
export function sparkPython() {
  if (process.env.PYSPARK_PYTHON) return process.env.PYSPARK_PYTHON;
  const folder = join(CACHE, `pyspark-${SPARK_VERSION}`);
  const python = join(folder, 'bin', 'python');
  const marker = join(folder, 'installed');
  if (existsSync(marker)) return python;
  console.error(`Installing pyspark ${SPARK_VERSION} into ${folder}`);
  const toStderr = { stdio: ['ignore', 2, 2] };
  execFileSync('python3', ['-m', 'venv', '--clear', folder], toStderr);
  execFileSync(python, ['-m', 'pip', 'install', '--quiet', `pyspark[connect]==${SPARK_VERSION}`, 'pandas<3'], toStderr);
  writeFileSync(marker, '');
  return python;
}

/** The folder with Spark's `bin` and `jars`. */
export function sparkHome(python = sparkPython()) {
  const program = "import importlib.util; print(importlib.util.find_spec('pyspark').origin)";
  return dirname(execFileSync(python, ['-c', program], { encoding: 'utf8' }).trim());
}
