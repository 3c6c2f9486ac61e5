import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';

/** Global setup: gives this test run a folder of its own for the bundle, inside the package so that imports resolve. */
export default function setup(project: TestProject) {
  const parent = join(project.config.root, '.build');
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, 'test-'));
  const clear = () => rmSync(folder, { recursive: true, force: true });
  project.provide('buildFolder', folder);
  project.onTestsRerun(clear);
  return clear;
}
