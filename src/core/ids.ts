import { hash, randomUUID } from 'node:crypto';

/** Short enough to type and to fit a button, and safe as a queue's job id. */
export const newId = (prefix: string): string => `${prefix}_${fingerprint(randomUUID()).slice(0, 14)}`;

/** 24 characters that stand for `text`. */
export const fingerprint = (text: string): string => hash('sha256', text).slice(0, 24);
