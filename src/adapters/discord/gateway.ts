import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  Events,
  GatewayCloseCodes,
  type GatewayDispatchPayload,
  GatewayIntentBits as Intent,
  Options,
} from 'discord.js';
import type { Logger } from 'pino';
import { messageOf } from '../../core/errors.ts';
import type { DiscordSettings } from './settings.ts';

const LOGIN_TIMEOUT_MS = 60_000;
const CLOSE_TIMEOUT_MS = 1000;
const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 10 * 60_000;
/** Discord asks for a heartbeat about every 41 seconds. */
const DEAF_AFTER_MS = 100_000;

const CLOSE_REASONS: Record<number, string> = {
  [GatewayCloseCodes.AuthenticationFailed]: 'Discord rejected the bot token. Reset it and update DISCORD_BOT_TOKEN.',
  [GatewayCloseCodes.DisallowedIntents]: 'Message Content Intent was switched off. Switch it on in the Bot page.',
};

/** Events are read as they come off the wire, so the SDK need keep next to nothing. */
const makeCache = Options.cacheWithLimits({
  MessageManager: 0,
  UserManager: 0,
  GuildMemberManager: 0,
  ThreadMemberManager: 0,
  GuildEmojiManager: 0,
  GuildStickerManager: 0,
  GuildScheduledEventManager: 0,
  PresenceManager: 0,
});

/** The gateway connection. discord.js mends ordinary breaks by itself; this starts afresh where it gives up. */
export class Gateway {
  readonly #settings: DiscordSettings;
  readonly #log: Logger;
  readonly #readsAllText: () => Promise<boolean>;
  readonly #onEvent: (event: GatewayDispatchPayload) => void;
  readonly #stopping = new AbortController();
  #client: Client | undefined;
  #trouble: string | undefined = 'Connecting to Discord.';
  #heardAt = 0;

  constructor(
    settings: DiscordSettings,
    log: Logger,
    readsAllText: () => Promise<boolean>,
    onEvent: (event: GatewayDispatchPayload) => void,
  ) {
    this.#settings = settings;
    this.#log = log;
    this.#readsAllText = readsAllText;
    this.#onEvent = onEvent;
  }

  async connect(): Promise<void> {
    const intents = [Intent.Guilds, Intent.GuildMessages, Intent.DirectMessages];
    // Asking for an intent that is off gets the connection closed, and mentions and commands work without it.
    if (await this.#readsAllText()) intents.push(Intent.MessageContent);
    else this.#log.warn('Message Content Intent is off, so on Discord only mentions and commands are heard');
    this.#stopping.signal.throwIfAborted();
    const client = new Client({ intents, makeCache, rest: { api: this.#settings.apiUrl } });
    this.#client = client;
    let isLoggedIn = false;
    client.on(Events.Raw, (event: GatewayDispatchPayload) => {
      if (this.#client !== client) return;
      this.#trouble = undefined;
      this.#heardAt = Date.now();
      this.#onEvent(event);
    });
    client.on(Events.ShardReconnecting, () => {
      if (this.#client === client) this.#trouble = 'The connection to Discord broke. Reconnecting.';
    });
    client.on(Events.ShardDisconnect, ({ code }) => {
      if (this.#client !== client) return;
      this.#trouble = CLOSE_REASONS[code] ?? `Discord closed the connection with code ${code}.`;
      if (isLoggedIn) void this.#startAfresh();
    });
    for (const event of [Events.Error, Events.ShardError] as const) {
      client.on(event, (error: unknown) => this.#log.warn(`Discord gateway: ${messageOf(error)}`));
    }
    const timeout = sleep(LOGIN_TIMEOUT_MS, undefined, { ref: false, signal: this.#stopping.signal }).then(() => {
      throw new Error("Discord's gateway did not answer. Check that this machine can open WebSockets to it.");
    });
    try {
      await Promise.race([client.login(this.#settings.token), timeout]);
      isLoggedIn = true;
    } catch (error) {
      await this.#close();
      throw error;
    }
  }

  trouble(): string | undefined {
    const lastBeatAt = this.#client?.ws.shards.first()?.lastPingTimestamp ?? 0;
    const isDeaf = Date.now() - Math.max(this.#heardAt, lastBeatAt) > DEAF_AFTER_MS;
    return this.#trouble ?? (isDeaf ? 'Discord has stopped answering heartbeats. Reconnecting.' : undefined);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#close();
  }

  async #close(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    // A dead socket never finishes its closing handshake.
    await Promise.race([client?.destroy(), sleep(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
  }

  /** Backs off, since over 1,000 logins in a day make Discord reset the token. */
  async #startAfresh(): Promise<void> {
    const { signal } = this.#stopping;
    this.#log.error(this.#trouble);
    await this.#close();
    for (let waitMs = FIRST_RETRY_MS; !signal.aborted; waitMs = Math.min(waitMs * 2, LAST_RETRY_MS)) {
      try {
        await sleep(waitMs, undefined, { signal });
        return await this.connect();
      } catch (error) {
        this.#trouble = messageOf(error);
      }
    }
  }
}
