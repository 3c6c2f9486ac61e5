import { Anchor, Box, Container, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { Link } from 'react-router';
import classes from './facts.module.css';

interface Headed {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export const usePageTitle = (title: string): void => useDocumentTitle(`${title} · Crewcall`);

function Heading({ heading, description, actions }: Omit<Headed, 'title'> & { heading: ReactNode }): ReactNode {
  return (
    <Group justify="space-between" align="flex-start" gap="sm">
      <Box flex="1 1 16rem" miw={0} className="as-typed">
        {heading}
        {description && (
          <Text c="dimmed" size="sm" mt={2}>
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Page(props: Headed & { parent?: { to: string; label: string } }): ReactNode {
  const { title, parent, children, ...rest } = props;
  usePageTitle(title);
  return (
    <Container size={1180} px={{ base: 'md', md: 'xl' }} py={{ base: 'md', md: 'xl' }}>
      {parent && (
        <Anchor component={Link} to={parent.to} size="sm" c="dimmed" mb={6} display="inline-block">
          <Group gap={4} component="span">
            <ArrowLeft size={14} /> {parent.label}
          </Group>
        </Anchor>
      )}
      <Stack gap="lg">
        <Heading heading={<Title order={1}>{title}</Title>} {...rest} />
        {children}
      </Stack>
    </Container>
  );
}

/** A titled part of a page. `isBare` is for content that brings its own frame, such as a table. */
export function Section({ title, children, isBare, ...rest }: Headed & { isBare?: boolean }): ReactNode {
  const id = useId();
  const heading = (
    <Title order={2} id={id}>
      {title}
    </Title>
  );
  const content = (
    <Stack component="section" aria-labelledby={id} gap={isBare ? 'sm' : 'md'}>
      <Heading heading={heading} {...rest} />
      {children}
    </Stack>
  );
  return isBare ? (
    content
  ) : (
    <Paper withBorder p={{ base: 'md', md: 'lg' }}>
      {content}
    </Paper>
  );
}

/** Labels and their values, a pair to a line. Pairs without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined && value !== null && value !== false);
  return (
    <dl className={classes.facts}>
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="as-typed">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
