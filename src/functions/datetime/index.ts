import type { Definition } from '../definition.ts';
import { constructors } from './construct.ts';
import { currents } from './current.ts';
import { differences } from './difference.ts';
import { epochs } from './epoch.ts';
import { extract } from './extract.ts';
import { fields } from './fields.ts';
import { shifts } from './shift.ts';
import { textConversions } from './text.ts';
import { timeWindows } from './time-windows.ts';
import { truncations } from './truncate.ts';
import { zoneConversions } from './zones.ts';

export const definitions: readonly Definition[] = [
  ...currents,
  ...fields,
  extract,
  ...shifts,
  ...differences,
  ...truncations,
  ...constructors,
  ...epochs,
  ...textConversions,
  ...zoneConversions,
  ...timeWindows,
];
