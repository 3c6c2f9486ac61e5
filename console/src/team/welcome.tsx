import { Group, Paper, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ListedAgent } from '~server/adapters/http/endpoints/agents.ts';
import { AgentAvatar, Tags, triggerColor } from '../ui/badges.tsx';
import classes from './team.module.css';
import type { Draft } from './use-draft.ts';

const SUGGESTED = 6;

/** Something to try on the agents that every workspace has. */
const EXAMPLES: Record<string, string> = {
  estimator: 'Estimate a kitchen renovation, 14 m²',
  head: 'Who is on the crew, and what can each of them do for me?',
};

export function Welcome({ draft: { form, agents, agent, input } }: { draft: Draft }): ReactNode {
  const isChat = form.values.kind === 'chat';
  function pick({ id }: ListedAgent): void {
    const { text } = form.getValues();
    const isOwnText = text !== '' && !Object.values(EXAMPLES).includes(text);
    form.setValues({ agentId: id, text: isOwnText ? text : (EXAMPLES[id] ?? '') });
    input.current?.focus();
  }
  return (
    <Stack className={classes.feed} py="lg">
      <Stack className={classes.column} my="auto" gap="lg">
        <Stack gap={4} ta="center">
          <Title order={2} fz={24} lts="-0.02em" className="as-typed">
            {isChat ? `Chat with ${agent?.name ?? 'an agent'}` : 'What should the crew work on?'}
          </Title>
          <Text c="dimmed" size="sm">
            {isChat
              ? 'Ask a question, and get the answer as it is written.'
              : 'Describe the job. The agent that fits plans it, brings in specialists, and keeps within your limit.'}
          </Text>
        </Stack>
        <SimpleGrid type="container" cols={{ base: 1, '480px': 2 }} spacing="xs">
          {agents.slice(0, SUGGESTED).map((one) => (
            <Paper
              key={one.id}
              component="button"
              type="button"
              aria-pressed={one === agent}
              className={`${classes.suggestion} mantine-focus-auto`}
              withBorder
              p="sm"
              onClick={() => pick(one)}
            >
              <Group gap="xs" wrap="nowrap" mb={6}>
                <AgentAvatar name={one.name} url={one.avatar} size={26} />
                <Text size="sm" fw={600} truncate flex={1}>
                  {one.name}
                </Text>
                <Tags items={one.triggers.slice(0, 1)} colorOf={triggerColor} />
              </Group>
              <Text size="xs" c="dimmed" lineClamp={2}>
                {one.description}
              </Text>
            </Paper>
          ))}
        </SimpleGrid>
      </Stack>
    </Stack>
  );
}
