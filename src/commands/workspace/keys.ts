import { z } from 'zod';
import { CrewcallError } from '../../core/errors.ts';
import { textCard } from '../../core/ports/cards.ts';
import { PROVIDER_NAMES } from '../../core/ports/models.ts';
import { recordActivity } from '../../core/workspaces/activity.ts';
import { deleteKey, saveKey, sealedKeys } from '../../store/queries/admin.ts';
import { defineOperation, type Operation } from '../operation.ts';

const NEVER_IN_CHAT =
  'Keys are not taken as chat text, and nothing was saved. If you typed one, revoke it, then enter a new one in the form that /crew keys set opens.';

const SOURCES = {
  saved: 'Saved here, encrypted.',
  unreadable: 'Saved under another CREWCALL_SECRET, so it cannot be read. Enter it again.',
  environment: "From the server's environment.",
  none: 'No key.',
};

const providerSchema = z.enum(PROVIDER_NAMES);

const listKeys = defineOperation({
  name: 'keys',
  summary: 'See and set the keys for model providers.',
  permission: 'settings',
  input: z.strictObject({}),
  line: { excess: NEVER_IN_CHAT },
  async handle({ core, workspace }) {
    const saved = await sealedKeys(core.store.db, workspace.id);
    return PROVIDER_NAMES.map((provider): { provider: string; source: keyof typeof SOURCES } => {
      const sealed = saved.find((key) => key.provider === provider)?.sealed;
      if (sealed) return { provider, source: core.secrets.open(sealed) ? 'saved' : 'unreadable' };
      return { provider, source: workspace.modelAccess.keys[provider] ? 'environment' : 'none' };
    });
  },
  present: (keys) =>
    keys.map(({ provider, source }) => ({
      type: 'row',
      title: provider,
      text: SOURCES[source],
      button: { label: source === 'none' ? 'Add' : 'Replace', action: `keys set ${provider}` },
    })),
});

const setKey = defineOperation({
  name: 'keys set',
  summary: "Enter a provider's key in a form. It is tested, encrypted, and never shown again.",
  permission: 'settings',
  input: z.strictObject({
    provider: providerSchema,
    // No command line can fill it.
    key: z
      .string()
      .trim()
      .regex(/^[!-~]{1,1000}$/, 'Paste the key alone: it has no spaces or accents.')
      .meta({ writeOnly: true }),
  }),
  line: { words: ['provider'], excess: NEVER_IN_CHAT },
  form: {
    open(_call, { provider = 'anthropic' }) {
      if (!PROVIDER_NAMES.includes(provider)) {
        throw new CrewcallError('INVALID_INPUT', `The providers are ${PROVIDER_NAMES.join(' and ')}. ${NEVER_IN_CHAT}`);
      }
      const options = PROVIDER_NAMES.map((name) => ({ value: name, label: name }));
      return {
        action: 'keys set',
        title: 'Provider key',
        submitLabel: 'Test and save',
        fields: [
          { name: 'provider', label: 'Provider', kind: 'choice', options, value: provider },
          { name: 'key', label: 'API key', kind: 'secret' },
        ],
      };
    },
  },
  async handle({ core, workspace, author }, { provider, key }) {
    const access = { ...workspace.modelAccess, keys: { [provider]: key } };
    await core.models.list(access, provider).catch((error: unknown) => {
      if (!(error instanceof CrewcallError)) throw error;
      throw new CrewcallError(error.code, `The key was not saved. ${error.message}`, { field: 'key' });
    });
    await core.workspaces.change(workspace.id, async (tx) => {
      await saveKey(tx, workspace.id, provider, core.secrets.seal(key));
      await recordActivity(tx, workspace.id, author, `saved a key for ${provider}`);
    });
    return { provider };
  },
  present: ({ provider }) => textCard(`The ${provider} key works, and is saved. /crew models lists what it can use.`),
});

const removeKey = defineOperation({
  name: 'keys remove',
  summary: "Forget a provider's saved key.",
  permission: 'settings',
  input: z.strictObject({ provider: providerSchema }),
  line: { words: ['provider'] },
  async handle({ core, workspace, author }, { provider }) {
    await core.workspaces.change(workspace.id, async (tx) => {
      if (!(await deleteKey(tx, workspace.id, provider))) {
        const message = `No ${provider} key is saved here. Only the operator can remove one from the server's environment.`;
        throw new CrewcallError('NOT_FOUND', message);
      }
      await recordActivity(tx, workspace.id, author, `removed the key for ${provider}`);
    });
    return { provider };
  },
  present: ({ provider }) => textCard(`The saved ${provider} key is gone.`),
});

export const keyOperations: Operation[] = [listKeys, setKey, removeKey];
