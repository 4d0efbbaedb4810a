/**
 * Cases whose recorded answer depends on an order that Spark does not promise, by id, with the reason. Their names and
 * types are still checked. At most 1% of a file may stand here.
 */
export const ORDER_DEPENDENT: Readonly<Record<string, string>> = {
  'functions/agg/mode/4': 'Of equally frequent values, Spark takes the first in its hash table.',
};
