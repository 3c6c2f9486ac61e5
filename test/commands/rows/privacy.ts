import type { Row } from '../every-operation.ts';

export const rows: Record<string, Row> = {
  'settings retention': ['settings', '--runs 90 --yes', 'now keeps runs for 90 days'],
  erase: ['settings', '$bob --yes', 'Erased'],
};
