import { Button, Group, SimpleGrid } from '@mantine/core';
import { Cpu, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ModelListing } from '~server/core/ports/models.ts';
import { act, api, operate, send } from '../api/client.ts';
import { useGet, useMay, useModels } from '../api/queries.ts';
import { Tag } from '../ui/badges.tsx';
import { DataTable, NameCell } from '../ui/data-table.tsx';
import { confirmThen, openForm } from '../ui/form.tsx';
import { numberOf, SecretInput, UsdInput } from '../ui/inputs.tsx';
import { providerName } from '../ui/model-select.tsx';
import { Page, Section } from '../ui/page.tsx';
import { RowMenu } from '../ui/row-menu.tsx';

const SOURCES = {
  saved: <Tag color="teal">Saved, encrypted</Tag>,
  environment: <Tag color="blue">From the server</Tag>,
  unreadable: <Tag color="red">Unreadable: enter it again</Tag>,
  none: <Tag>No key</Tag>,
};

type Key = { provider: string; source: keyof typeof SOURCES };

const enterKey = ({ provider }: Key): void =>
  openForm({
    title: `${providerName(provider)} key`,
    submitLabel: 'Test and save',
    initial: { key: '' },
    fields: (form) => <SecretInput label="API key" required data-autofocus {...form.getInputProps('key')} />,
    save: (values) => send('PUT', api`/keys/${provider}`, values),
  });

const removeKey = ({ provider }: Key): void =>
  confirmThen('Remove', `the ${providerName(provider)} key`, 'Agents that need it fail until there is another.', () =>
    send('DELETE', api`/keys/${provider}`),
  );

const setPrice = ({ id: model }: ModelListing): void =>
  openForm({
    title: `Price of ${model}`,
    submitLabel: 'Save',
    initial: { input: '', output: '' },
    fields: (form) => (
      <SimpleGrid cols={2}>
        <UsdInput label="A million tokens in" required data-autofocus {...form.getInputProps('input')} />
        <UsdInput label="A million tokens out" required {...form.getInputProps('output')} />
      </SimpleGrid>
    ),
    save: ({ input, output }) =>
      operate('price', { model, input: numberOf(input, 'input'), output: numberOf(output, 'output') }),
  });

function Models(): ReactNode {
  const query = useModels();
  const marks = ({ id, isPriced, retiresAt }: ModelListing): ReactNode => (
    <Group gap={4}>
      {id === query.data?.defaultModel && <Tag color="indigo">Default</Tag>}
      {!isPriced && <Tag color="orange">Needs a price</Tag>}
      {retiresAt && <Tag>Retires {new Date(retiresAt).toLocaleDateString()}</Tag>}
    </Group>
  );
  const menu = (model: ModelListing): ReactNode => (
    <RowMenu
      name={model.id}
      actions={[
        { label: 'Make it the default', run: () => act(() => operate('settings set', { defaultModel: model.id })) },
        { label: 'Set its price', run: () => setPrice(model) },
        {
          label: 'Use its built-in price',
          run: () => act(() => operate('price reset', { model: model.id }), 'Its own price applies again.'),
        },
      ]}
    />
  );
  return (
    <Section
      title="Models"
      description="What the keys can use. A model without a price is refused, so that limits hold."
      isBare
    >
      <DataTable
        label="Models"
        query={{ ...query, data: query.data?.items }}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Model', cell: ({ id }) => <NameCell name={id} /> },
          { title: 'Provider', from: 'sm', cell: ({ provider }) => providerName(provider) },
          { title: 'Notes', cell: marks },
          { title: 'Actions', kind: 'actions', cell: menu },
        ]}
        empty={{ icon: Cpu, title: 'No models', text: 'Add a key above.' }}
      />
    </Section>
  );
}

export function KeysPage(): ReactNode {
  const actions = (key: Key): ReactNode => (
    <Group gap="xs" justify="flex-end">
      {['saved', 'unreadable'].includes(key.source) && (
        <Button
          size="xs"
          variant="subtle"
          color="red"
          aria-label={`Remove the ${providerName(key.provider)} key`}
          onClick={() => removeKey(key)}
        >
          Remove
        </Button>
      )}
      <Button size="xs" variant="default" onClick={() => enterKey(key)}>
        {key.source === 'none' ? 'Add key' : 'Replace'}
      </Button>
    </Group>
  );
  return (
    <Page title="Keys" description="A key is tested before it is saved, and never shown again.">
      <DataTable
        label="Provider keys"
        query={useGet<Key[]>(api`/keys`)}
        keyOf={({ provider }) => provider}
        columns={[
          { title: 'Provider', cell: ({ provider }) => <NameCell name={providerName(provider)} /> },
          { title: 'Key', cell: ({ source }) => SOURCES[source] },
          { title: 'Actions', kind: 'actions', cell: actions },
        ]}
        empty={{ icon: KeyRound, title: 'No providers', text: 'This server offers none.' }}
      />
      {useMay('chat') && <Models />}
    </Page>
  );
}
