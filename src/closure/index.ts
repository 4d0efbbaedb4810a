export { type CaptureOptions, capture } from './capture.ts';
export { MODULE_ROOT_VARIABLE, type PackageUse, packageUses } from './modules.ts';
export { disposeExecutorResources, type PerExecutor, perExecutor } from './per-executor.ts';
export { revive, reviveSync } from './revive.ts';
export { TRAVEL, type Travel, travelAs } from './travel.ts';
