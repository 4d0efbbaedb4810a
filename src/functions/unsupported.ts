/** Spark's functions that Faísca lacks, by group. A final `*` stands for any ending. */
export const UNSUPPORTED: Readonly<Record<string, readonly string[]>> = {
  'JVM reflection': ['reflect', 'try_reflect', 'java_method'],
  Sketches: ['hll_*', 'theta_*', 'kll_*', 'approx_top_k*', 'count_min_sketch'],
  XML: ['xpath*', 'from_xml', 'to_xml', 'schema_of_xml'],
  'User-defined types': ['unwrap_udt'],
  Geospatial: ['st_*'],
  'Avro and protobuf': ['from_avro', 'to_avro', 'schema_of_avro', 'from_protobuf', 'to_protobuf'],
  'The part of a file that a row came from': ['input_file_block_*'],
  'The TIME type, which Spark 4.1 has switched off': [
    'current_time',
    'make_time',
    'to_time',
    'try_to_time',
    'time_diff',
    'time_trunc',
  ],
};

export function isUnsupported(name: string): boolean {
  const matches = (pattern: string): boolean =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  return Object.values(UNSUPPORTED).flat().some(matches);
}
