// Writes docs/functions.md from the entries in src/functions. With --check, it fails where that page is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { readEntries } from './entries.js';

const PAGE = 'docs/functions.md';

const INTRODUCTION = `# Functions

Each function has one name in SQL and in \`F\` (\`import { functions as F } from 'faisca'\`). \`npm run docs\` writes this page
from the functions' definitions.

In \`F\`, an argument is a Column or a value, and a string names a column. Where a parameter is shown in 'quotes', a
string is a value, as in PySpark. Optional arguments, shown in [brackets], can also be given by name in one trailing
object: \`F.round('price', { scale: 2 })\`. A lambda is a JavaScript function of Columns: \`F.transform('xs', (x) => x.plus(1))\`.`;

const cell = (text) => text.replaceAll('|', '\\|');
const code = (text) => `\`${text}\``;

function table(header, rows) {
  return [header, header.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

function parameterText({ name, literal, optional, rest }) {
  const shown = `${rest ? '…' : ''}${literal ? `'${name}'` : name}`;
  return optional ? `[${shown}]` : shown;
}

function familySection({ family, entries }) {
  const rows = entries
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, names, parameters, doc }) => [
      code(`${name}(${parameters.map(parameterText).join(', ')})`),
      names.length > 1 ? `${doc} Also ${names.slice(1).map(code).join(', ')}.` : doc,
    ]);
  return `## ${family[0].toUpperCase()}${family.slice(1)}\n\n${table(['Function', 'Gives'], rows)}`;
}

const { families, handWritten, unsupported } = await readEntries();
const ownRows = handWritten.map(({ name, doc }) => [code(`F.${name}`), doc]);
const missingRows = Object.entries(unsupported).map(([group, names]) => [group, names.map(code).join(', ')]);
const page = `${[
  INTRODUCTION,
  ...families.map(familySection),
  `## Only in F, or different there\n\n${table(['Function', 'Gives'], ownRows)}`,
  `## Not supported\n\nOn the embedded engine these fail with \`NOT_IMPLEMENTED\`.\n\n${table(['Group', 'Functions'], missingRows)}`,
].join('\n\n')}\n`;

if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page) throw new Error(`${PAGE} is stale. Run npm run docs.`);
