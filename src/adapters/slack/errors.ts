import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError } from '@slack/web-api';
import { messageOf } from '../../core/errors.ts';
import { SurfaceError, type SurfaceFailure } from '../../core/ports/surface.ts';
import { countRateLimit } from '../../telemetry/rate-limits.ts';
import { WHERE_TO_FIND } from './settings.ts';

const CODES: Partial<Record<SurfaceFailure, string[]>> = {
  rate_limited: ['ratelimited', 'rate_limited'],
  unknown: ['internal_error', 'fatal_error', 'service_unavailable', 'request_timeout'],
  no_stream: ['message_not_in_streaming_state'],
  stopped: ['stopped_by_user'],
  too_long: ['msg_too_long', 'msg_blocks_too_long'],
  message_gone: ['message_not_found', 'cant_update_message', 'edit_window_closed'],
  unreachable: [
    'channel_not_found',
    'not_in_channel',
    'user_not_in_channel',
    'is_archived',
    'thread_not_found',
    'invalid_thread_ts',
  ],
};
const DEFAULT_WAIT_MS = 1000;

export const BAD_TOKEN_CODES = ['invalid_auth', 'not_authed', 'token_revoked', 'token_expired', 'account_inactive'];

export const addScopeFix = (scope: string): string =>
  `Add ${scope} under OAuth & Permissions at https://api.slack.com/apps, then reinstall the app.`;

/** A refusal that carries Slack's own error code. */
export class SlackRefusal extends SurfaceError {
  readonly code: string;

  constructor(code: string, message: string) {
    const kind = (Object.keys(CODES) as SurfaceFailure[]).find((each) => CODES[each]?.includes(code)) ?? 'refused';
    super(kind, message, kind === 'rate_limited' ? { retryAfterMs: DEFAULT_WAIT_MS } : {});
    this.code = code;
  }
}

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof SlackRefusal && codes.includes(error.code);

export const hasKind = (error: unknown, ...kinds: SurfaceFailure[]): error is SurfaceError =>
  error instanceof SurfaceError && kinds.includes(error.kind);

/** For `.catch`: these refusals only say that there was nothing to do. */
export const ignoring =
  (...codes: string[]) =>
  (error: unknown): undefined => {
    if (!hasCode(error, ...codes)) throw error;
  };

export function toSurfaceError(error: unknown, what: string): SurfaceError {
  if (error instanceof SurfaceError) return error;
  if (error instanceof WebAPIRateLimitedError) {
    countRateLimit('slack');
    return new SurfaceError('rate_limited', `Slack is rate limiting ${what}.`, {
      retryAfterMs: error.retryAfter * 1000,
    });
  }
  if (error instanceof WebAPIPlatformError) {
    const { error: code, needed } = error.data as { error: string; needed?: string };
    // The SDK reports a body that is not JSON, such as a proxy's error page, as if it were a code.
    if (!/^\w+$/.test(code)) return new SurfaceError('unknown', `The answer to ${what} did not come from Slack's API.`);
    const fix = needed ? addScopeFix(needed) : BAD_TOKEN_CODES.includes(code) ? WHERE_TO_FIND.botToken : '';
    return new SlackRefusal(code, `Slack refused ${what} (${code}). ${fix}`.trim());
  }
  if (error instanceof WebAPIHTTPError) return failureOfStatus(error.statusCode, what);
  return new SurfaceError('unknown', `Slack did not answer ${what}: ${messageOf(error)}`);
}

export function failureOfStatus(status: number, what: string): SurfaceError {
  const message = `Slack answered ${what} with HTTP ${status}.`;
  if (status !== 429) return new SurfaceError(status >= 500 ? 'unknown' : 'refused', message);
  countRateLimit('slack');
  return new SurfaceError('rate_limited', message, { retryAfterMs: DEFAULT_WAIT_MS });
}
