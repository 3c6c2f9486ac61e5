import { Alert, Anchor } from '@mantine/core';
import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useMe } from '../api/queries.ts';

export function KeyNotice(): ReactNode {
  const { hasKey, isDemo, grants } = useMe();
  if (hasKey) return null;
  return (
    <Alert role="note" color={isDemo ? 'indigo' : 'orange'} icon={<KeyRound size={16} />} p="xs" px="sm">
      {isDemo ? 'A free, scripted demo model is answering. ' : 'Agents cannot answer until a provider key is set. '}
      {grants.settings ? (
        <Anchor component={Link} to="/keys" inherit underline="always">
          Add a key
        </Anchor>
      ) : (
        'Ask an admin to add a key'
      )}
      {isDemo ? ' for real answers.' : '.'}
    </Alert>
  );
}
