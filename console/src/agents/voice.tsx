import { Autocomplete, Button, Group, SimpleGrid } from '@mantine/core';
import { Phone, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { Page } from '~server/commands/paging.ts';
import type { Voice as AccountVoice } from '~server/core/ports/speech.ts';
import { ApiError, api } from '../api/client.ts';
import { ALL_PAGES, useOperation } from '../api/queries.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Section } from '../ui/page.tsx';
import { bind, type PartProps } from './values.ts';

const LIVE_MODELS = [
  'gpt-realtime-2.1',
  'gpt-realtime-2.1-mini',
  'gemini-3.8-live',
  'gemini-3.8-live-extended-thinking',
];

async function playSample(voice: string): Promise<void> {
  const response = await fetch(api`/voice-samples`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ voice: voice.trim() || undefined }),
  });
  if (!response.ok) throw new ApiError(response.status, (await response.json()).error);
  const audio = new Audio(URL.createObjectURL(await response.blob()));
  audio.addEventListener('ended', () => URL.revokeObjectURL(audio.src));
  await audio.play();
}

export function Voice(props: PartProps): ReactNode {
  const { form, readOnly } = props;
  const { id } = useParams();
  const voices = useOperation<Page<AccountVoice>>('voices', ALL_PAGES, { enabled: !readOnly });
  const names = [...new Set(voices.data?.items.map(({ name }) => name))];
  const actions = (
    <Group gap="xs">
      {voices.data && (
        <ActionButton variant="default" leftSection={<Play size={14} />} run={() => playSample(form.getValues().voice)}>
          Play a sample
        </ActionButton>
      )}
      {id && form.getValues().voiceModel && !form.isDirty('voiceModel') && (
        <Button
          size="xs"
          variant="default"
          leftSection={<Phone size={14} />}
          component={Link}
          to={`/call/${encodeURIComponent(id)}`}
        >
          Call
        </Button>
      )}
    </Group>
  );
  return (
    <Section title="Voice" description={voices.error?.message} actions={actions}>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Autocomplete
          label="ElevenLabs voice"
          placeholder="The account's first"
          data={names}
          {...bind(props, 'voice')}
        />
        <Autocomplete
          label="Model for live calls"
          placeholder="Takes no calls"
          data={LIVE_MODELS}
          {...bind(props, 'voiceModel')}
        />
      </SimpleGrid>
    </Section>
  );
}
