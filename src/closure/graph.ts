import type { LibraryReference } from './modules.ts';

export const GRAPH_VERSION = 1;

/** A primitive stands for itself, and `[index]` for a node. */
export type Ref = undefined | null | boolean | number | bigint | string | readonly [number];

export type Property = { readonly key: Ref; readonly enumerable: boolean } & (
  | { readonly value: Ref }
  | { readonly get: Ref; readonly set: Ref }
);

export interface Members {
  /** Absent where the value keeps the prototype that it is made with. */
  prototype?: Ref;
  readonly properties: Property[];
}

export type ObjectBase = 'Object' | 'Array' | 'Map' | 'Set' | 'WeakMap' | 'WeakSet' | 'Error' | 'Date';

export interface ObjectNode extends Members {
  readonly kind: 'object';
  readonly base: ObjectBase;
  /** Elements; a map's keys and values in turn; or a date's time. */
  readonly entries: Ref[];
}

/** A script that evaluates to a `FunctionFactory`, laid out so that stack traces show the user's file and lines. */
export interface FunctionCode {
  readonly text: string;
  readonly file: string;
  readonly lineOffset: number;
}

/** Gives the function, a setter of its free variables, and the object whose prototype is its `super`. */
export type FunctionFactory = () => [made: object, setVariables: (values: unknown[]) => void, home?: object];

export interface FunctionNode extends Members {
  readonly kind: 'function';
  readonly name: string;
  readonly variables: Ref[];
  code?: FunctionCode;
  /** Names a class in every process. */
  classId?: string;
  /** The class, or one that it extends, has private names. */
  hasPrivates?: boolean;
  superObject?: Ref;
  /** The node of its `prototype` property, which holds a class's methods. */
  instancePrototype?: Ref;
}

export type GraphNode =
  /** What the structured clone algorithm copies faithfully. */
  | { readonly kind: 'data'; readonly value: object }
  | { readonly kind: 'symbol'; readonly description: string | undefined; readonly registered: boolean }
  | ({ readonly kind: 'library' } & LibraryReference)
  | ({ readonly kind: 'prototype'; readonly of: Ref } & Members)
  | { readonly kind: 'bound'; readonly target: Ref; readonly receiver: Ref; readonly args: Ref[] }
  | { readonly kind: 'rebuilt'; readonly rebuild: Ref; readonly state: Ref }
  | ObjectNode
  | FunctionNode;

/** A captured value. Nodes keep identity and cycles. */
export interface Graph {
  readonly version: number;
  readonly root: Ref;
  readonly nodes: readonly GraphNode[];
}

/** Private names cannot be reached from outside their class, so shipped code and objects use a symbol instead. */
export const privateSymbolKey = (name: string): string => `faisca.private.${name}`;
