import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { barriersOn, openAs, PHONE, see, useBrowser, WIDE } from './browser.ts';
import { startPages } from './pages.ts';

useBrowser();

/** Set SCREENSHOTS to a folder to get a picture of every page in every look. Without it, two looks are checked. */
const folder = process.env.SCREENSHOTS;
const LOOKS = [
  { colorScheme: 'light', viewport: WIDE },
  { colorScheme: 'dark', viewport: PHONE },
  { colorScheme: 'dark', viewport: WIDE },
  { colorScheme: 'light', viewport: PHONE },
].slice(0, folder ? 4 : 2) as { colorScheme: 'light' | 'dark'; viewport: typeof WIDE }[];

/** Goes as the Back button does, which spares loading the console again. */
async function visit(page: Page, path: string, text: string) {
  await page.evaluate(
    `history.pushState({}, '', ${JSON.stringify(path)}); dispatchEvent(new PopStateEvent('popstate'))`,
  );
  await see(page.getByRole('main'), text);
  await expect.poll(() => page.getByText('Loading', { exact: true }).count()).toBe(0);
}

it.each(LOOKS)(
  'fits every page to $viewport.width px in $colorScheme, with nothing serious from axe',

  async (look) => {
    const { admin, pages } = await startPages();
    const page = await openAs(admin, look);
    for (const [name, [path, text]] of Object.entries(pages)) {
      await visit(page, path, text);
      expect.soft(await barriersOn(page), name).toEqual([]);
      expect
        .soft(await page.evaluate('document.documentElement.scrollWidth'), name)
        .toBeLessThanOrEqual(look.viewport.width);
      if (folder)
        await page.screenshot({
          path: join(folder, `${look.viewport.width}-${look.colorScheme}-${name}.png`),
          fullPage: true,
        });
    }
  },
);
