import type { Connector } from '../../engine/connector.ts';
import { openCollection } from './table.ts';
import { startMongoWrite } from './write.ts';

/** The format `mongodb`, also under the names that it has had in Spark. */
export const mongodb: Connector = { open: openCollection, write: startMongoWrite };
