import { describe, expect, onTestFinished, test } from 'vitest';
import { serveLoopback } from '../support/loopback.ts';
import { startAdapter } from './adapter.ts';

const sheet = { name: 'prices.csv', bytes: new TextEncoder().encode('door,40') };
const image = { name: 'wall.png', bytes: Uint8Array.of(0x89, 0x50, 0x4e, 0x47) };
const pasted = (contentUrl: string) => ({ fields: { attachments: [{ contentType: 'image/*', contentUrl }] } });

describe('receiving', () => {
  test('a pasted image is one file, fetched with the token, and the HTML copy is none', async () => {
    const { hear, surface } = await startAdapter();
    const { address, text, files } = await hear('what is wrong here?', { files: [image] });
    expect(text).toBe('what is wrong here?');
    expect(files).toHaveLength(1);
    expect([...(await surface.download(address, files[0], 100))]).toEqual([...image.bytes]);
  });

  test('a file in a personal chat is read, unless it is too large or has gone', async () => {
    const { teams, hear, surface } = await startAdapter();
    const { address, files } = await hear('', { in: 'direct', files: [sheet] });
    expect(files).toMatchObject([{ name: 'prices.csv' }]);
    expect([...(await surface.download(address, files[0], 7))]).toEqual([...sheet.bytes]);
    await expect(surface.download(address, files[0], 6)).rejects.toThrow('larger than the limit');
    teams.tenant.files.clear();
    await expect(surface.download(address, files[0], 7)).rejects.toThrow('Send it again');
  });

  test('a file in a channel says why it cannot be read, and what to do', async () => {
    const { hear, surface } = await startAdapter();
    const { address, files } = await hear('total this', { files: [sheet] });
    await expect(surface.download(address, files[0], 100)).rejects.toThrow(/channel.*personal chat/);
  });

  test('the token goes to the connector alone, and other hosts are not asked at all', async () => {
    const { hear, surface } = await startAdapter();
    const authorizations: unknown[] = [];
    const other = await serveLoopback((request, response) => {
      authorizations.push(request.headers.authorization);
      response.writeHead(302, { location: `http://localhost:${other.port}/b.png` }).end();
    });
    onTestFinished(other.close);
    const { address, files } = await hear('look', pasted(`${other.url}/a.png`));
    await expect(surface.download(address, files[0], 100)).rejects.toThrow('not stored in Teams');
    expect(authorizations).toEqual([undefined]);
  });
});

describe('sending', () => {
  test('a file for a channel goes to the personal chat, once the person allows it', async () => {
    const { teams, hear, surface, intake } = await startAdapter({ allowsFiles: false });
    intake.file = async (_address, id) => (id === 'f_1' ? sheet.bytes : undefined);
    await surface.upload((await hear('make a sheet')).address, { id: 'f_1', ...sheet });
    const [consent, pointer] = teams.privately('Ada');
    expect(pointer.text).toContain('personal chat');
    await teams.click('Ada', consent, 'Decline');
    await teams.click('Ada', consent, 'Allow');
    await expect.poll(() => teams.inConversation('a:ada')).toMatchObject([{ files: [sheet], buttons: [] }]);
    expect(teams.inConversation()).toEqual([]);
  });

  test('says how to get a personal chat where there is none', async () => {
    const { teams, hear, surface } = await startAdapter();
    teams.tenant.conversations.get('a:ada')!.isClosed = true;
    await expect(surface.upload((await hear('make a sheet')).address, sheet)).rejects.toThrow('Add this app');
  });
});
