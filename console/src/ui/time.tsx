import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { formatMoment, formatRelative, type Moment } from './format.ts';

export function Time({ at }: { at: Moment }): ReactNode {
  return (
    <Text component="time" inherit dateTime={new Date(at).toISOString()} title={formatMoment(at)} textWrap="nowrap">
      {formatRelative(at)}
    </Text>
  );
}
