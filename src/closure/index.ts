export { type CaptureOptions, capture } from './capture.ts';
export { packageFolder } from './libraries.ts';
export { notePackageUse, OWN_ROOT, type PackageUse, packageUses, portablePath } from './modules.ts';
export { disposeExecutorResources, type PerExecutor, perExecutor } from './per-executor.ts';
export { revive, reviveSync } from './revive.ts';
export { TRAVEL, type Travel, travelAs } from './travel.ts';
