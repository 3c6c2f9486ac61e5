import type { Platform } from '../core/ports/inbound.ts';

/** How often each platform has told this process to slow down. */
export const rateLimitCounts = new Map<Platform, number>();

export const countRateLimit = (platform: Platform): void =>
  void rateLimitCounts.set(platform, (rateLimitCounts.get(platform) ?? 0) + 1);
