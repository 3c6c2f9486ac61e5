import { and, eq, inArray, type SQL } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import * as schema from '../schema/index.ts';

/** A person, by everything that rows know them by. */
export interface Subject {
  workspaceId: string;
  accountIds: string[];
  /** The platforms' own ids. */
  users: string[];
  /** Earlier ones too. */
  names: string[];
  authUserIds: string[];
}

/** What becomes of a table's rows. Text stands where no general rule applies, and says what happens instead. */
export interface Lifetime {
  /** `withRun` holds the id of the run, or delegate, that a row goes with. */
  retention: { withRun: PgColumn } | string;
  /** Picks the rows that are deleted when a person is erased. */
  erasure: ((subject: Subject) => SQL | undefined) | string;
}

const withRun = (column: PgColumn): Lifetime => ({ retention: { withRun: column }, erasure: 'Goes with their runs.' });

const byAccount =
  (table: { workspaceId: PgColumn }, column: PgColumn) =>
  ({ workspaceId, accountIds }: Subject) =>
    and(eq(table.workspaceId, workspaceId), inArray(column, accountIds));

const byPerson = (table: { workspaceId: PgColumn; personId: PgColumn }) => byAccount(table, table.personId);

const byAuthUser = (column: PgColumn) => (subject: Subject) => inArray(column, subject.authUserIds);

const UNTIL_REMOVED = 'Kept until someone removes it.';
const EXPIRES = 'Expires by itself.';
const IMPERSONAL = "Holds nobody's own data.";

const CONFIGURATION: Lifetime = { retention: UNTIL_REMOVED, erasure: "Is the workspace's, and stays." };
const SIGNED: Lifetime = { retention: UNTIL_REMOVED, erasure: 'Stays, without their name.' };
const BOOKKEEPING: Lifetime = { retention: 'Is replaced or expires, and does not pile up.', erasure: IMPERSONAL };

/** Every table needs an entry, which a test checks. */
export const LIFETIMES = new Map<PgTable, Lifetime>([
  [schema.runs, { retention: 'Goes once it has ended and is old.', erasure: 'Theirs go, with their delegates.' }],
  [schema.transcript, withRun(schema.transcript.runId)],
  [schema.toolCalls, withRun(schema.toolCalls.runId)],
  [schema.runEvents, withRun(schema.runEvents.runId)],
  // A line without a run goes once it is old, or with the person who paid.
  [schema.ledger, { ...withRun(schema.ledger.rootId), erasure: byPerson(schema.ledger) }],
  [schema.posts, withRun(schema.posts.runId)],
  [schema.approvals, withRun(schema.approvals.rootId)],
  [schema.knowledgeSources, withRun(schema.knowledgeSources.runId)],
  [schema.usedSources, withRun(schema.usedSources.rootId)],
  [
    schema.callAmounts,
    { retention: 'Goes after a day, when it no longer counts.', erasure: byPerson(schema.callAmounts) },
  ],
  [schema.waitingTalk, { retention: 'Goes once its message has been considered.', erasure: 'The same.' }],
  [schema.knowledgeSearches, withRun(schema.knowledgeSearches.runId)],
  [schema.feedback, { ...withRun(schema.feedback.runId), erasure: byPerson(schema.feedback) }],
  [schema.prompts, { retention: 'Goes with the last run that used it.', erasure: 'The same.' }],
  [schema.sessions, { retention: 'Goes with its last run.', erasure: 'The same, and loses what quotes them.' }],
  [schema.sessionWords, { retention: 'Goes whenever its session loses a run or a message.', erasure: 'The same.' }],
  [
    schema.shownMessages,
    { retention: 'Goes with its session.', erasure: byAccount(schema.shownMessages, schema.shownMessages.authorId) },
  ],
  [schema.files, { retention: 'Goes once it is old.', erasure: 'Those that they attached or had made go.' }],
  [schema.blobChunks, { retention: 'Goes with the row whose `blobId` names it.', erasure: 'The same.' }],
  [schema.uploads, { retention: 'A file goes once it is old.', erasure: 'Their files go; avatars stay, unsigned.' }],
  [schema.offers, { retention: 'Goes once it is old.', erasure: byPerson(schema.offers) }],
  [schema.voiceCalls, { retention: 'Goes once it is old.', erasure: byPerson(schema.voiceCalls) }],
  [
    schema.inbox,
    {
      retention: EXPIRES,
      erasure: 'Loses its text once it has been handled; a notice that cannot be sent, within three days.',
    },
  ],
  [schema.activity, { ...SIGNED, retention: 'Goes once it is old.' }],
  [schema.runningTotals, { retention: 'Kept, since limits count on it.', erasure: IMPERSONAL }],
  [schema.monthlySpend, { retention: 'Kept, since limits count on it.', erasure: byPerson(schema.monthlySpend) }],
  [
    schema.dailySpend,
    {
      retention: 'A day goes with any of its runs or charges, and is summed anew.',
      // The whole workspace's days have their charges in them.
      erasure: (subject) => byPerson(schema.dailySpend)({ ...subject, accountIds: [...subject.accountIds, ''] }),
    },
  ],

  [schema.people, { retention: UNTIL_REMOVED, erasure: byPerson(schema.people) }],
  [
    schema.memoryNotes,
    { retention: UNTIL_REMOVED, erasure: byAccount(schema.memoryNotes, schema.memoryNotes.authorId) },
  ],
  [schema.linkCodes, { retention: EXPIRES, erasure: byPerson(schema.linkCodes) }],
  [schema.phoneLinks, { retention: UNTIL_REMOVED, erasure: byAccount(schema.phoneLinks, schema.phoneLinks.accountId) }],
  [schema.credentials, { retention: EXPIRES, erasure: byAccount(schema.credentials, schema.credentials.accountId) }],
  [schema.toolListings, { retention: UNTIL_REMOVED, erasure: byPerson(schema.toolListings) }],
  [schema.toolAccounts, { retention: UNTIL_REMOVED, erasure: byPerson(schema.toolAccounts) }],
  [schema.toolSignIns, { retention: EXPIRES, erasure: byPerson(schema.toolSignIns) }],
  [schema.authUsers, { retention: UNTIL_REMOVED, erasure: byAuthUser(schema.authUsers.id) }],
  [schema.authSessions, { retention: EXPIRES, erasure: byAuthUser(schema.authSessions.userId) }],
  [schema.oauthConsents, { retention: UNTIL_REMOVED, erasure: byAuthUser(schema.oauthConsents.userId) }],
  [schema.oauthAccessTokens, { retention: EXPIRES, erasure: byAuthUser(schema.oauthAccessTokens.userId) }],
  [schema.oauthRefreshTokens, { retention: EXPIRES, erasure: byAuthUser(schema.oauthRefreshTokens.userId) }],

  [schema.testRuns, { ...withRun(schema.testRuns.id), erasure: byPerson(schema.testRuns) }],
  [schema.testResults, withRun(schema.testResults.runId)],
  [schema.agentTests, { retention: UNTIL_REMOVED, erasure: byPerson(schema.agentTests) }],
  [schema.agentTestFiles, { retention: 'Goes with its test.', erasure: byPerson(schema.agentTestFiles) }],

  [schema.agents, SIGNED],
  [schema.agentVersions, SIGNED],
  [schema.agentDrafts, SIGNED],
  [schema.skillVersions, SIGNED],
  [schema.firings, { retention: "Expires, and an event's body within a week.", erasure: 'The same.' }],
  [schema.automations, { retention: UNTIL_REMOVED, erasure: 'Their own go. Others are paused, and have no owner.' }],
  ...[
    schema.workspaces,
    schema.installations,
    schema.providerKeys,
    schema.skills,
    schema.skillDocuments,
    schema.knowledgeFolders,
    schema.knowledgeDocuments,
    schema.knowledgeFileParts,
    schema.knowledgePassages,
    schema.knowledgeReadings,
    schema.knowledgeSegments,
    schema.knowledgeRevisions,
    schema.knowledgeScans,
    schema.knowledgeSyncs,
    schema.knowledgeSyncFiles,
    schema.toolSources,
    schema.projects,
  ].map((table) => [table, CONFIGURATION] as const),
  ...[
    schema.processes,
    schema.holds,
    schema.knowledgeEdits,
    schema.knowledgeEditDocuments,
    schema.adapterState,
    schema.phoneCalls,
    schema.authVerifications,
    schema.oauthClients,
    schema.oauthResources,
    schema.oauthClientAssertions,
  ].map((table) => [table, BOOKKEEPING] as const),
]);
