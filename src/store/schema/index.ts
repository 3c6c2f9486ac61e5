export * from './inbox.ts';
export * from './roster.ts';
export * from './runs.ts';
export * from './workspaces.ts';
