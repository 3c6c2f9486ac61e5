import { SimpleGrid, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../ui/page.tsx';
import { bind, type PartProps } from './values.ts';

export function Voice(props: PartProps): ReactNode {
  return (
    <Section title="Voice">
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <TextInput label="ElevenLabs voice" placeholder="The account's first" {...bind(props, 'voice')} />
        <TextInput label="Model for live calls" placeholder="Takes no calls" {...bind(props, 'voiceModel')} />
      </SimpleGrid>
    </Section>
  );
}
