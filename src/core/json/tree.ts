/** JSON with nothing lost: numbers keep their digits, and objects their order and any repeated keys. */

export class JsonNumber {
  /** As written, but for `NaN`, `Infinity` and `-Infinity`, which have one spelling each. */
  readonly text: string;
  /** It has no point and no exponent. */
  readonly whole: boolean;

  constructor(text: string, whole: boolean) {
    this.text = text;
    this.whole = whole;
  }
}

export class JsonObject {
  readonly keys: string[] = [];
  readonly values: Json[] = [];
}

export type Json = null | boolean | string | JsonNumber | JsonObject | Json[];
