import type { Connector } from '../../engine/connector.ts';
import { openSqlTable } from './table.ts';
import { startSqlWrite } from './write.ts';

/** The format `jdbc`. */
export const jdbc: Connector = { open: openSqlTable, write: startSqlWrite };
