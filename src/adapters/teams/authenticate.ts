import { type Activity, ConfigurationBotFrameworkAuthentication } from 'botbuilder';
import { LRUCache } from 'lru-cache';
import type { TeamsSettings } from './settings.ts';

const ISSUER = 'https://api.botframework.com';
const MAX_TRUST_MS = 10 * 60_000;

/**
 * Resolves to the service URL that an Authorization header vouches for, or to undefined if it vouches for none.
 * Rejects when Microsoft's signing keys cannot be fetched, which says nothing about the header.
 */
export type Authenticate = (header: string) => Promise<string | undefined>;

const isKeyOutage = (error: unknown): boolean =>
  error instanceof Error && (error.name === 'FetchError' || ('statusCode' in error && error.statusCode === 500));

export function createAuthenticator(settings: TeamsSettings): Authenticate {
  // A single-tenant botbuilder refuses to be built without an app id; any other kind would then accept everything.
  const authentication = new ConfigurationBotFrameworkAuthentication({
    MicrosoftAppType: 'SingleTenant',
    MicrosoftAppId: settings.appId,
    MicrosoftAppPassword: settings.appPassword,
    MicrosoftAppTenantId: settings.tenantId,
    ToBotFromChannelTokenIssuer: ISSUER,
    ToBotFromChannelOpenIdMetadataUrl: settings.openIdMetadataUrl,
    ToBotFromEmulatorOpenIdMetadataUrl: settings.openIdMetadataUrl,
  });
  // Teams sends one token with many activities, and its signature need be checked only once.
  const vouched = new LRUCache<string, string>({ max: 500 });

  return async (header) => {
    const known = vouched.get(header);
    if (known) return known;
    try {
      const { claimsIdentity } = await authentication.authenticateRequest({ channelId: 'msteams' } as Activity, header);
      const serviceUrl = claimsIdentity.getClaimValue('serviceurl');
      // botbuilder also admits the tokens of its emulator, which vouch for no service URL.
      if (!serviceUrl || claimsIdentity.getClaimValue('iss') !== ISSUER) return undefined;
      const ttl = Math.min(Number(claimsIdentity.getClaimValue('exp')) * 1000 - Date.now(), MAX_TRUST_MS);
      if (ttl > 0) vouched.set(header, serviceUrl, { ttl });
      return serviceUrl;
    } catch (error) {
      if (isKeyOutage(error)) throw error;
      return undefined;
    }
  };
}
