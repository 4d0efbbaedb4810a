/** The relations that are no steps of the core plan. The rewrites behind the DataFrame methods build them. */

import { seedArgument } from '../../api/dataframe/arguments.ts';
import { showString } from '../../api/dataframe/display/show.ts';
import { formatHtml } from '../../api/dataframe/display/table.ts';
import { conform } from '../../api/dataframe/rewrites/conform.ts';
import {
  dropMissing,
  fillMissing,
  fillMissingByName,
  replaceValues,
} from '../../api/dataframe/rewrites/missing-values.ts';
import { project } from '../../api/dataframe/rewrites/probe.ts';
import * as statistics from '../../api/dataframe/rewrites/statistics.ts';
import { transpose } from '../../api/dataframe/rewrites/transpose.ts';
import { notImplemented } from '../../core/errors.ts';
import { STRING, StructType } from '../../core/types.ts';
import { alias, call, column } from '../../plan/build.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Relation, StatApproxQuantile } from '../../protocol/generated/relations_pb.ts';
import type { Request } from '../request.ts';
import { type ExpressionDecoder, literalOf } from './expression.ts';
import { localRows } from './leaves.ts';
import { structOf, typeOfMessage } from './types.ts';

const subsetOf = (names: string[]): string[] | undefined => (names.length > 0 ? names : undefined);

function oneText(name: string, text: string): Plan {
  return localRows(new StructType().add(name, STRING, false), [[text]]);
}

async function quantileLists(probe: Request, input: Plan, message: StatApproxQuantile): Promise<Plan> {
  const lists = await statistics.quantiles(probe, input, message.cols, message.probabilities, message.relativeError);
  const names = message.cols.map((_, index) => `list${index}`);
  const all = call('array', ...names.map((name) => call('coalesce', column(name), call('array'))));
  return project({ kind: 'nameColumns', input: lists, names }, [alias(all, 'approx_quantile')]);
}

export async function derivedPlan(
  probe: Request,
  { case: kind, value }: Relation['relType'],
  input: Plan,
  expressions: ExpressionDecoder,
): Promise<Plan> {
  switch (kind) {
    case 'showString': {
      const options = { n: value.numRows, truncate: value.truncate, vertical: value.vertical };
      return oneText('show_string', await showString(probe, input, options));
    }
    case 'htmlString':
      return oneText(
        'html_string',
        await showString(probe, input, { n: value.numRows, truncate: value.truncate }, formatHtml),
      );
    case 'toSchema':
      return conform(probe, input, structOf(typeOfMessage(value.schema)), 'to');
    case 'transpose':
      return transpose(probe, input, expressions.optional(value.indexColumns[0]));
    case 'dropNa':
      return dropMissing(probe, input, value.minNonNulls, subsetOf(value.cols));
    case 'fillNa': {
      if (value.values.length === 1) return fillMissing(probe, input, literalOf(value.values[0]), subsetOf(value.cols));
      const fills = value.cols.map((name, index) => [name, literalOf(value.values[index])] as const);
      return fillMissingByName(probe, input, fills);
    }
    case 'replace': {
      const pairs = value.replacements.map(
        ({ oldValue, newValue }) => [literalOf(oldValue), literalOf(newValue)] as const,
      );
      return replaceValues(probe, input, pairs, subsetOf(value.cols));
    }
    case 'summary':
      return statistics.summary(probe, input, value.statistics);
    case 'describe':
      return statistics.describe(probe, input, value.cols);
    case 'crosstab':
      return statistics.crosstab(probe, input, value.col1, value.col2);
    case 'cov':
    case 'corr':
      return statistics.association(probe, input, kind, [value.col1, value.col2]);
    case 'approxQuantile':
      return quantileLists(probe, input, value);
    case 'freqItems':
      return statistics.frequentItems(input, value.cols, value.support ?? 0.01);
    case 'sampleBy': {
      const fractions = value.fractions.map(({ stratum, fraction }) => [literalOf(stratum), fraction] as const);
      return statistics.stratifiedSample(input, expressions.one(value.col), fractions, seedArgument(value.seed));
    }
    default:
      throw notImplemented(`The relation ${kind}`);
  }
}
