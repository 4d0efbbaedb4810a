import { eventQueries } from '../data/events.ts';
import { faiscaQueries } from '../harness/query-sets.ts';
import { workload } from '../harness/workload.ts';

const AGGREGATES = {
  fields: 'sum(year(ts) + month(d) + dayofweek(d) + hour(ts))',
  date_add: 'max(datediff(add_months(date_add(d, 7), 1), last_day(d)))',
  date_trunc: "max(date_trunc('month', ts))",
  intervals: 'max(ts + INTERVAL 1 MONTH - INTERVAL 90 MINUTES)',
  months_between: 'max(months_between(ts, d))',
  timestampdiff: 'sum(timestampdiff(MONTH, d, ts))',
  date_format: "max(date_format(ts, 'yyyy-MM-dd HH:mm'))",
  to_date: "max(to_date(dmy, 'dd/MM/yyyy'))",
  unix_timestamp: 'sum(unix_timestamp(iso))',
  from_unixtime: 'max(from_unixtime(id * 300))',
  'cast from text': 'max(CAST(iso AS TIMESTAMP))',
  'cast to text': 'max(CAST(ts AS STRING))',
  make_timestamp: 'max(make_timestamp(2000 + id % 30, 1 + id % 12, 1 + id % 28, id % 24, id % 60, id % 59))',
  from_utc_timestamp: "max(from_utc_timestamp(ts, 'America/New_York'))",
  to_utc_timestamp: "max(to_utc_timestamp(ts, 'America/New_York'))",
};

export default workload({
  summary: 'the datetime and interval functions, each over 5 million rows',
  prepare: ({ scale }) => eventQueries(scale, AGGREGATES),
  contestants: { faisca: faiscaQueries },
  pyspark: 'queries.py',
});
