// A Python that has pyspark, for the test cluster, the benchmarks and the protocol generator.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SPARK_VERSION = process.env.SPARK_VERSION ?? '4.1.2';
export const CACHE = fileURLToPath(new URL('../.cache', import.meta.url));

/** The Python of a virtual environment under .cache/, which gets these packages on first use. */
export function pythonWith(name, requirements) {
  const folder = join(CACHE, name);
  const python = join(folder, 'bin', 'python');
  const marker = join(folder, 'installed');
  if (existsSync(marker)) return python;
  console.error(`Installing ${requirements.join(' ')} into ${folder}`);
  const toStderr = { stdio: ['ignore', 2, 2] };
  execFileSync('python3', ['-m', 'venv', '--clear', folder], toStderr);
  execFileSync(python, ['-m', 'pip', 'install', '--quiet', ...requirements], toStderr);
  writeFileSync(marker, '');
  return python;
}

/** PYSPARK_PYTHON if that is set, and otherwise a virtual environment with pyspark. */
export function sparkPython() {
  return (
    process.env.PYSPARK_PYTHON ||
    pythonWith(`pyspark-${SPARK_VERSION}`, [`pyspark[connect]==${SPARK_VERSION}`, 'pandas<3'])
  );
}

/** The folder with Spark's `bin` and `jars`. */
export function sparkHome(python = sparkPython()) {
  const program = "import importlib.util; print(importlib.util.find_spec('pyspark').origin)";
  return dirname(execFileSync(python, ['-c', program], { encoding: 'utf8' }).trim());
}
