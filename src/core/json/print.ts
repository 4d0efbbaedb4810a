import { formatDouble } from '../text/floating.ts';
import { type Json, JsonNumber, type JsonObject } from './tree.ts';

function upperCaseEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** A JSON string, with capitals in its `\u` escapes as Spark writes them. */
export function quoteJson(text: string): string {
  const quoted = JSON.stringify(text);
  if (quoted.length === text.length + 2) return quoted;
  return quoted.replace(/\\(?:u(\w{4})|.)/g, (whole, digits) => (digits ? `\\u${digits.toUpperCase()}` : whole));
}

export function escapeNonAscii(json: string): string {
  return json.replace(/[\u0080-\uffff]/g, upperCaseEscape);
}

function layOut(json: Json, scalar: (json: Exclude<Json, JsonObject | Json[]>) => string): string {
  if (Array.isArray(json)) return `[${json.map((item) => layOut(item, scalar)).join(',')}]`;
  if (json === null || typeof json !== 'object' || json instanceof JsonNumber) return scalar(json);
  return `{${json.keys.map((key, i) => `${scalar(key)}:${layOut(json.values[i], scalar)}`).join(',')}}`;
}

/** A part of a document as Spark copies it: with no blanks, and with fractions as doubles print. */
export function printJson(json: Json): string {
  return layOut(json, (scalar) => {
    if (typeof scalar === 'string') return quoteJson(scalar).replace(/[\ud800-\udfff]/g, upperCaseEscape);
    if (!(scalar instanceof JsonNumber)) return String(scalar);
    if (scalar.whole) return String(BigInt(scalar.text));
    const value = Number(scalar.text);
    return Number.isFinite(value) ? formatDouble(value) : `"${value}"`;
  });
}

/** A string as it is, and anything else as JSON. */
export function jsonAsText(json: Json): string {
  return typeof json === 'string' ? json : printJson(json);
}

/** A key on each line, and the elements of an array on one. */
export function printPretty(json: Json, indent = ''): string {
  if (Array.isArray(json)) return `[${json.map((item) => ` ${printPretty(item, indent)}`).join(',')} ]`;
  if (json instanceof JsonNumber) return json.text;
  if (json === null || typeof json !== 'object') return typeof json === 'string' ? quoteJson(json) : String(json);
  const inner = `${indent}  `;
  const lines = json.keys.map((key, i) => `\n${inner}${quoteJson(key)} : ${printPretty(json.values[i], inner)}`);
  return lines.length === 0 ? '{ }' : `{${lines.join(',')}\n${indent}}`;
}
