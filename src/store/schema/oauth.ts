import { index, pgTable, text, uniqueIndex } from 'drizzle-orm/pg-core';
import { date } from './auth-columns.ts';
import { flag, int } from './columns.ts';

// The tables of better-auth's OAuth provider, which names their fields and keeps lists and objects as JSON text.

/** An app that has registered itself, or whose metadata document has been read. That alone grants nothing. */
export const oauthClients = pgTable(
  'oauth_clients',
  {
    id: text('id').primaryKey(),
    clientId: text('client_id').notNull(),
    clientSecret: text('client_secret'),
    clientDiscoveryId: text('client_discovery_id'),
    disabled: flag('disabled'),
    skipConsent: flag('skip_consent'),
    enableEndSession: flag('enable_end_session'),
    subjectType: text('subject_type'),
    scopes: text('scopes'),
    clientCredentialsScopes: text('client_credentials_scopes'),
    userId: text('user_id'),
    createdAt: date('created_at'),
    updatedAt: date('updated_at'),
    name: text('name'),
    uri: text('uri'),
    icon: text('icon'),
    contacts: text('contacts'),
    tos: text('tos'),
    policy: text('policy'),
    softwareId: text('software_id'),
    softwareVersion: text('software_version'),
    softwareStatement: text('software_statement'),
    redirectUris: text('redirect_uris').notNull(),
    postLogoutRedirectUris: text('post_logout_redirect_uris'),
    backchannelLogoutUri: text('backchannel_logout_uri'),
    backchannelLogoutSessionRequired: flag('backchannel_logout_session_required'),
    tokenEndpointAuthMethod: text('token_endpoint_auth_method'),
    applicationType: text('application_type'),
    jwks: text('jwks'),
    jwksUri: text('jwks_uri'),
    grantTypes: text('grant_types'),
    responseTypes: text('response_types'),
    requirePKCE: flag('require_pkce'),
    dpopBoundAccessTokens: flag('dpop_bound_access_tokens'),
    referenceId: text('reference_id'),
    metadata: text('metadata'),
  },
  (table) => [uniqueIndex('oauth_clients_by_client').on(table.clientId)],
);

/** What tokens can be issued for: the address of `/mcp`. */
export const oauthResources = pgTable(
  'oauth_resources',
  {
    id: text('id').primaryKey(),
    identifier: text('identifier').notNull(),
    name: text('name').notNull(),
    accessTokenTtl: int('access_token_ttl'),
    refreshTokenTtl: int('refresh_token_ttl'),
    signingAlgorithm: text('signing_algorithm'),
    signingKeyId: text('signing_key_id'),
    allowedScopes: text('allowed_scopes'),
    customClaims: text('custom_claims'),
    dpopBoundAccessTokensRequired: flag('dpop_bound_access_tokens_required'),
    disabled: flag('disabled'),
    createdAt: date('created_at'),
    updatedAt: date('updated_at'),
    policyVersion: int('policy_version'),
    metadata: text('metadata'),
  },
  (table) => [uniqueIndex('oauth_resources_by_identifier').on(table.identifier)],
);

const grant = () => ({
  id: text('id').primaryKey(),
  clientId: text('client_id').notNull(),
  userId: text('user_id'),
  referenceId: text('reference_id'),
  resources: text('resources'),
  requestedUserInfoClaims: text('requested_user_info_claims'),
  scopes: text('scopes').notNull(),
  createdAt: date('created_at').notNull(),
});

const token = () => ({
  ...grant(),
  /** A hash. */
  token: text('token').notNull(),
  sessionId: text('session_id'),
  authorizationCodeId: text('authorization_code_id'),
  expiresAt: date('expires_at').notNull(),
  revoked: date('revoked'),
  confirmation: text('confirmation'),
});

export const oauthConsents = pgTable('oauth_consents', { ...grant(), updatedAt: date('updated_at') }, (table) => [
  index('oauth_consents_by_client').on(table.clientId, table.userId),
]);

export const oauthAccessTokens = pgTable(
  'oauth_access_tokens',
  { ...token(), refreshId: text('refresh_id') },
  (table) => [uniqueIndex('oauth_access_tokens_by_token').on(table.token)],
);

export const oauthRefreshTokens = pgTable(
  'oauth_refresh_tokens',
  {
    ...token(),
    rotatedAt: date('rotated_at'),
    rotationReplayResponse: text('rotation_replay_response'),
    rotationReplayExpiresAt: date('rotation_replay_expires_at'),
    authTime: date('auth_time'),
  },
  (table) => [
    uniqueIndex('oauth_refresh_tokens_by_token').on(table.token),
    index('oauth_refresh_tokens_by_expiry').on(table.expiresAt),
    index('oauth_refresh_tokens_by_user').on(table.userId, table.clientId),
  ],
);

/** Signed client assertions that have been used, so that none is used twice. */
export const oauthClientAssertions = pgTable('oauth_client_assertions', {
  id: text('id').primaryKey(),
  expiresAt: date('expires_at').notNull(),
});
