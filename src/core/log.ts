/** What the process says on the standard error. By default that is warnings and nothing else. */
import { SparkError } from './errors.ts';
import { type EngineEvent, onEngineEvent } from './events.ts';
import { maskSecrets } from './secrets.ts';

const LEVELS = ['ALL', 'TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL', 'OFF'] as const;
type Level = (typeof LEVELS)[number];

let threshold = LEVELS.indexOf('WARN');
let stopListening: (() => void) | undefined;

const isOn = (level: Level): boolean => LEVELS.indexOf(level) >= threshold;

function ending({ outcome, error }: { outcome: string; error?: string }): string {
  return error ? `${outcome}: ${error}` : outcome;
}

function lineOf(event: EngineEvent): [Level, string] | undefined {
  switch (event.kind) {
    case 'jobStart':
      return ['INFO', `Job ${event.jobId} started: ${event.description}`];
    case 'jobEnd':
      return ['INFO', `Job ${event.jobId} ${ending(event)}`];
    case 'queryStart':
      return ['INFO', `Query ${event.queryId} started: ${event.description}`];
    case 'queryEnd':
      return ['INFO', `Query ${event.queryId} ${ending(event)}`];
    case 'streamStart':
      return ['INFO', `Stream ${event.streamId} started: ${event.name}`];
    case 'streamBatch':
      return [
        'INFO',
        `Stream ${event.streamId}, batch ${event.batchId}: ${event.inputRows} rows in ${event.processingTime} ms`,
      ];
    case 'streamEnd':
      return ['INFO', `Stream ${event.streamId} ${ending(event)}`];
    case 'stageStart':
      return ['DEBUG', `Stage ${event.stageId} started: ${event.name}, ${event.tasks} tasks`];
    case 'stageEnd':
      return ['DEBUG', `Stage ${event.stageId} ${ending(event)}`];
    case 'taskEnd':
      return [
        event.outcome === 'failed' ? 'INFO' : 'TRACE',
        `Task ${event.partition} of stage ${event.stageId} ${ending(event)}`,
      ];
    case 'executorAdded':
      return ['DEBUG', `Executor ${event.executorId} started`];
    case 'executorRemoved':
      return ['DEBUG', `Executor ${event.executorId} ${event.reason}`];
    default:
      return undefined;
  }
}

function logEvent(event: EngineEvent): void {
  const line = lineOf(event);
  if (line && isOn(line[0])) console.error(`${new Date(event.time).toISOString()} ${line[0]} ${maskSecrets(line[1])}`);
}

export function setLogLevel(name: string): void {
  const level = LEVELS.indexOf(name.toUpperCase() as Level);
  if (level < 0)
    throw new SparkError('INVALID_LOG_LEVEL', `'${name}' is not a log level. Use one of ${LEVELS.join(', ')}.`);
  threshold = level;
  stopListening?.();
  stopListening = isOn('INFO') ? onEngineEvent(logEvent, { details: false }) : undefined;
}

export function warn(message: string): void {
  if (isOn('WARN')) process.emitWarning(message, 'SparkWarning');
}
