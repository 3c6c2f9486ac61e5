import { ActionIcon, Code, CopyButton, Group, Tooltip } from '@mantine/core';
import { Check, Copy } from 'lucide-react';
import type { ReactNode } from 'react';

/** The text stays selectable, since a browser offers no clipboard to a page served over plain HTTP. */
export function Copyable({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <Group gap={6} wrap="nowrap">
      <Code flex={1} miw={0} px="xs" py={6} className="as-typed" style={{ userSelect: 'all' }}>
        {value}
      </Code>
      <CopyButton value={value}>
        {({ copied, copy }) => (
          <Tooltip label={copied ? 'Copied' : 'Copy'}>
            <ActionIcon variant="default" aria-label={`Copy the ${label}`} onClick={copy}>
              {copied ? <Check size={14} /> : <Copy size={14} />}
            </ActionIcon>
          </Tooltip>
        )}
      </CopyButton>
    </Group>
  );
}
