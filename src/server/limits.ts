/** What the server allows its clients. These settings are read once, when it starts. */
import { bytesSetting, integerSetting, settingKind } from '../core/settings.ts';

const UNIT_MS: Readonly<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  min: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const durationSetting = settingKind('a duration such as 30s or 60m', (text) => {
  const match = /^\s*(\d+)\s*(ms|s|m|min|h|d)\s*$/.exec(text);
  return match ? Math.min(Number(match[1]) * UNIT_MS[match[2]], LONGEST_TIMER_MS) : undefined;
});

export const MAX_MESSAGE = bytesSetting('spark.connect.grpc.maxInboundMessageSize', '128m');
/** A step of a plan, like a call in an expression, nests two messages. */
export const MAX_MESSAGE_DEPTH = integerSetting('spark.connect.grpc.marshallerRecursionLimit', '1024');
export const SESSION_TIMEOUT = durationSetting('spark.connect.session.manager.defaultSessionTimeout', '60m');
export const DETACHED_TIMEOUT = durationSetting('spark.connect.execute.manager.detachedTimeout', '60s');
export const MAX_SESSIONS = integerSetting('spark.faisca.server.maxSessions', '1000');
export const MAX_OPERATIONS = integerSetting('spark.faisca.server.maxOperationsPerSession', '1000');
export const MAX_ARTIFACTS = bytesSetting('spark.faisca.server.maxArtifactBytesPerSession', '4g');
