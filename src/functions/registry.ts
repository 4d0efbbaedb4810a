import { notImplemented, SparkError } from '../core/errors.ts';
import { nearest } from '../core/suggest.ts';
import { definitions as aggregates } from './aggregates/index.ts';
import { definitions as arithmetic } from './arithmetic/index.ts';
import { definitions as arrays } from './arrays/index.ts';
import { definitions as bitwise } from './bitwise/index.ts';
import { definitions as cast } from './cast/definitions.ts';
import { definitions as conditional } from './conditional/index.ts';
import { definitions as csv } from './csv/index.ts';
import { definitions as datetime } from './datetime/index.ts';
import type { Definition } from './definition.ts';
import { definitions as generators } from './generators/index.ts';
import { definitions as hash } from './hash/index.ts';
import { definitions as intervals } from './intervals/index.ts';
import { definitions as json } from './json/index.ts';
import { definitions as lambdas } from './lambdas/index.ts';
import { definitions as maps } from './maps/index.ts';
import { definitions as math } from './math/index.ts';
import { definitions as predicates } from './predicates/index.ts';
import { definitions as regex } from './regex/index.ts';
import { definitions as session } from './session/index.ts';
import { definitions as strings } from './strings/index.ts';
import { definitions as structs } from './structs/index.ts';
import { isUnsupported } from './unsupported.ts';
import { definitions as url } from './url/index.ts';
import { definitions as variant } from './variant/index.ts';
import { definitions as windows } from './windows/index.ts';

/** The built-in functions by family, in the order of the reference. */
export function families(): Readonly<Record<string, readonly Definition[]>> {
  return {
    arithmetic,
    predicates,
    conditional,
    math,
    aggregates,
    windows,
    datetime,
    intervals,
    json,
    csv,
    variant,
    strings,
    regex,
    url,
    hash,
    bitwise,
    arrays,
    maps,
    structs,
    lambdas,
    generators,
    session,
    cast,
  };
}

let byName: ReadonlyMap<string, Definition> | undefined;

function registry(): ReadonlyMap<string, Definition> {
  byName ??= new Map(
    Object.values(families())
      .flat()
      .flatMap((definition) => [definition.name, ...(definition.aliases ?? [])].map((name) => [name, definition])),
  );
  return byName;
}

export function findFunction(name: string): Definition | undefined {
  return registry().get(name);
}

export function lookUpFunction(name: string): Definition {
  const definition = findFunction(name);
  if (definition) return definition;
  if (isUnsupported(name)) throw notImplemented(`The function \`${name}\``);
  const documented = [...registry()].filter(([, { doc }]) => doc).map(([candidate]) => candidate);
  const near = nearest(name, documented, 3).join(', ');
  throw new SparkError('UNRESOLVED_ROUTINE', `There is no function named \`${name}\`. Did you mean one of ${near}?`);
}
