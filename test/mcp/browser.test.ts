import { expect, test } from 'vitest';
import { startApi } from '../api/support.ts';
import { barriersOn, consoleEnv, openAs, press, see, useBrowser } from '../console/browser.ts';
import { registerApp } from './app.ts';

useBrowser();

test('someone who is not signed in opens their link in another tab, allows the app and returns to it', async () => {
  const { crewcall, member } = await startApi(undefined, { env: consoleEnv });
  // The same server under another name stands in for the app's own site.
  const callback = `${crewcall.url.replace('127.0.0.1', 'localhost')}/healthz`;
  const app = await registerApp(crewcall, { client_name: '<i>Desk</i>', redirect_uris: [callback] });
  const page = await openAs(member);
  await page.context().clearCookies();
  await page.goto(app.authorizePath());
  await see(page, '/crew console');

  const tab = await page.context().newPage();
  await tab.goto(await member.signInLink());
  await press(tab, 'Sign in');
  await see(tab, '<i>Desk</i>');
  expect(await barriersOn(tab)).toEqual([]);
  await press(tab, 'Allow');
  await tab.waitForURL(`${callback}?*`);
  expect((await app.exchange(new URL(tab.url()).searchParams.get('code'))).body.token_type).toBe('Bearer');
}, 120_000);
