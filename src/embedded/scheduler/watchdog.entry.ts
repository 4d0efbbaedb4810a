/** A thread that ends its executor once the driver is dead, even while a task keeps the main thread busy. */
import { workerData } from 'node:worker_threads';
import type { ExecutorArguments } from './messages.ts';
import { removeFolder } from './scratch.ts';

const POLL_MS = 200;
/** The time that an idle executor has to dispose of its resources. */
const GRACE_MS = 1000;

const { driverPid, scratchDirectory }: ExecutorArguments = workerData;

function driverLives(): boolean {
  // An orphan gets a new parent, except on Windows.
  if (process.ppid !== driverPid) return false;
  try {
    return process.kill(driverPid, 0);
  } catch {
    return false;
  }
}

const poll = setInterval(() => {
  if (driverLives()) return;
  clearInterval(poll);
  setTimeout(() => {
    try {
      removeFolder(scratchDirectory);
    } finally {
      process.kill(process.pid, 'SIGKILL');
    }
  }, GRACE_MS);
}, POLL_MS);
