export { isFileFormat } from './formats.ts';
export { openFileSet, openFiles } from './open.ts';
export { writeFiles } from './write/write.ts';
