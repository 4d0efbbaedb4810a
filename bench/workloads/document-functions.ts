import { eventQueries } from '../data/events.ts';
import { faiscaQueries } from '../harness/query-sets.ts';
import { workload } from '../harness/workload.ts';

const AGGREGATES = {
  get_json_object: "max(get_json_object(doc, '$.place.zip'))",
  from_json: "max(from_json(doc, 'id BIGINT, name STRING, tags ARRAY<STRING>, place STRUCT<city: STRING, zip: INT>'))",
  to_json: 'max(to_json(struct(id, name, ts)))',
  json_object_keys: 'sum(size(json_object_keys(doc)))',
  from_csv: "max(from_csv(line, 'id BIGINT, name STRING, score DOUBLE, day DATE'))",
  to_csv: 'max(to_csv(struct(id, name, d)))',
  variant_get: "sum(variant_get(parse_json(doc), '$.place.zip', 'int'))",
};

export default workload({
  summary: 'the JSON, CSV and variant functions, each over 5 million rows',
  prepare: ({ scale }) => eventQueries(scale, AGGREGATES),
  contestants: { faisca: faiscaQueries },
  pyspark: 'queries.py',
});
