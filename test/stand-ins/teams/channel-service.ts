/** The half of Teams that calls the bot. */
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { signToken } from './identity.ts';
import { BOT, IDS, TENANT_ID, type Tenant } from './tenant.ts';

export interface Place {
  channel: string;
  thread?: string;
}

export function createChannelService(tenant: Tenant, serviceUrl: string) {
  const usualToken = signToken({ serviceurl: serviceUrl });
  let endpoint = '';

  /** Posts a body as it is, and returns whatever the bot answers. A null token sends no header. */
  function post(body: object | string, token: string | null = usualToken) {
    const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
    return new Promise<{ status: number; body: any }>((resolve, reject) => {
      request(endpoint, { method: 'POST', headers }, (response) => {
        text(response).then(
          (answer) => resolve({ status: response.statusCode!, body: answer && JSON.parse(answer) }),
          reject,
        );
      })
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    });
  }

  function activityFrom(user: string, { channel, thread }: Place, fields: object) {
    const { type, isShared } = tenant.conversations.get(channel)!;
    const { id, name, aadObjectId } = tenant.people.get(user);
    const inTeam = { team: { id: IDS.general }, channel: { id: channel, type: isShared ? 'shared' : undefined } };
    return {
      type: 'message',
      id: `f:${tenant.nextId()}`,
      timestamp: new Date().toISOString(),
      channelId: 'msteams',
      serviceUrl,
      from: { id, name, aadObjectId },
      recipient: BOT,
      conversation: {
        id: thread ? `${channel};messageid=${thread}` : channel,
        conversationType: type,
        tenantId: TENANT_ID,
      },
      channelData: { tenant: { id: TENANT_ID }, ...(type === 'channel' && inTeam) },
      ...fields,
    };
  }

  /** Rejects unless the bot acknowledges. */
  async function deliver(activity: object) {
    const { status, body } = await post({ ...activity, timestamp: new Date().toISOString() });
    if (status !== 200) throw new Error(`The bot answered ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  return { post, activityFrom, deliver, attach: (baseUrl: string) => (endpoint = `${baseUrl}/teams/messages`) };
}
