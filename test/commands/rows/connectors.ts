import type { Row } from '../every-operation.ts';

export const rows: Record<string, Row> = {
  connectors: ['anyone', '', 'No app is connected'],
  'connectors revoke': ['anyone', 'unknown', 'No app of yours has that id'],
  dm: ['agents write', '--to Admin @rhonda Any news?', 'Nothing has been sent'],
};
