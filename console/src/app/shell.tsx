import { AppShell, Burger, Button, Drawer, Group } from '@mantine/core';
import { useDidUpdate, useDisclosure } from '@mantine/hooks';
import { ModalsProvider } from '@mantine/modals';
import { type ReactNode, useRef } from 'react';
import { Outlet, ScrollRestoration, useLocation } from 'react-router';
import type { Me } from '~server/adapters/http/endpoints/workspace.ts';
import { api } from '../api/client.ts';
import { MeContext, useGet } from '../api/queries.ts';
import { Loaded } from '../ui/states.tsx';
import { Brand, Navigation } from './navigation.tsx';

function Frame(): ReactNode {
  const [isMenuOpen, menu] = useDisclosure();
  const main = useRef<HTMLElement>(null);
  const [, area] = useLocation().pathname.split('/');
  // Screen readers and the Tab key go on from the new page, as after loading one.
  useDidUpdate(() => main.current?.focus({ preventScroll: true }), [area]);
  return (
    <AppShell
      header={{ height: { base: 52, sm: 0 } }}
      navbar={{ width: 208, breakpoint: 'sm', collapsed: { mobile: true } }}
      transitionDuration={0}
    >
      <Button className="skip-link" onClick={() => main.current?.focus()}>
        Skip to content
      </Button>
      <AppShell.Header hiddenFrom="sm">
        <Group h="100%" px="md" justify="space-between">
          <Brand />
          <Burger size="sm" aria-label="Menu" aria-expanded={isMenuOpen} onClick={menu.open} />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar visibleFrom="sm" aria-label="Main" p="sm" style={{ overflowY: 'auto' }}>
        <Brand p="xs" mb="xs" />
        <Navigation />
      </AppShell.Navbar>
      <Drawer opened={isMenuOpen} onClose={menu.close} title="Menu" position="right" size={280}>
        <nav aria-label="Pages">
          <Navigation onPick={menu.close} />
        </nav>
      </Drawer>
      <AppShell.Main ref={main} tabIndex={-1}>
        <Outlet />
      </AppShell.Main>
      <ScrollRestoration />
    </AppShell>
  );
}

export function Shell(): ReactNode {
  return (
    <Loaded query={useGet<Me>(api`/me`)}>
      {(me) => (
        <MeContext value={me}>
          <ModalsProvider>
            <Frame />
          </ModalsProvider>
        </MeContext>
      )}
    </Loaded>
  );
}
