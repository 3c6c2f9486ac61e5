import { CrewcallError } from '../errors.ts';
import type { Secrets } from '../secrets.ts';
import type { SourceDefinition, ToolSource } from './source.ts';

export type Variables = Record<string, string>;

/** `${NAME}`, `${env:NAME}` or `${NAME:-default}`. */
export const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;
/** `{name}`, which an HTTP tool fills from the model's input. */
export const PARAMETER = /(?<!\$)\{([\w.-]+)\}/g;

const SECRET_WORD = /key|token|secret|pass|auth|sig|credential/i;
const PLAIN_HEADER = /^(?:accept(?:-language)?|content-type|user-agent)$/i;
/** A shorter value would match ordinary text. */
const SHORTEST_SECRET = 8;

/** A long word, or else a variable or a parameter, which is matched so that its name is passed over. */
const LONG_WORD = /\{[^{}"]*\}|[\w+-]{16,}/g;
const FILE_PATH = /^(?:[.~]{0,2}[/\\]|[a-z]:\\)/i;

/** A key switches between digits, small letters and capitals far more often than a name does. */
const looksRandom = (word: string): boolean =>
  (word.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g) ?? []).length >= 4;

type Rewrite = (text: string, place: { field: string; key: string }) => string;

/** The definition with every text that may hold a variable rewritten. An argument's key is the one before it. */
function rewritten<Definition extends SourceDefinition>(given: Definition, rewrite: Rewrite): Definition {
  const definition: SourceDefinition = given;
  const one = (field: string, text: string, key = ''): string => rewrite(text, { field, key });
  const each = (field: string, texts: Variables): Variables =>
    Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, one(field, text, key)]));
  if (definition.type === 'stdio') {
    const { command, args, env } = definition;
    const newArgs = args.map((text, index) => one('args', text, args[index - 1]));
    return { ...given, command: one('command', command), args: newArgs, env: each('env', env) };
  }
  const oauth = definition.type === 'http' && definition.oauth;
  return {
    ...given,
    url: one('url', definition.url),
    headers: each('headers', definition.headers),
    ...(oauth && { oauth: each('oauth', oauth as Variables) }),
  };
}

export const variableName = (...words: string[]): string =>
  words.join('_').toUpperCase().replace(/\W+/g, '_').replace(/^_+/, '');

/** Turns whatever was written out and could be a secret into a variable, so that it is sealed and never exported. */
export function liftSecrets(
  name: string,
  given: SourceDefinition,
): { definition: SourceDefinition; lifted: Variables } {
  const lifted: Variables = {};
  const lift = (key: string, value: string): string => {
    if (!value || value.search(VARIABLE) >= 0 || (given.type === 'request' && value.search(PARAMETER) >= 0))
      return value;
    let variable = variableName(name, key);
    while (Object.hasOwn(lifted, variable)) variable += '_';
    lifted[variable] = value;
    return `\${${variable}}`;
  };
  const liftParts = (text: string): string =>
    text
      .replace(/(?<=:\/\/[^\s/:@]*:)[^\s/@]+(?=@)/, (password) => lift('password', password))
      .replace(/(?<=^|[?&])([\w.-]+)=([^&#]+)/g, (pair, key: string, value: string) =>
        SECRET_WORD.test(key) ? `${key}=${lift(key.replace(/^-+/, ''), value)}` : pair,
      )
      .replace(/"([\w.-]+)"(\s*:\s*)"([^"\\]+)"/g, (pair, key: string, colon: string, value: string) =>
        SECRET_WORD.test(key) ? `"${key}"${colon}"${lift(key, value)}"` : pair,
      )
      .replace(LONG_WORD, (word) =>
        !word.startsWith('{') && looksRandom(word) && !FILE_PATH.test(text) ? lift('secret', word) : word,
      );
  const definition = rewritten(given, (text, { field, key }) => {
    if (field === 'env' || key === 'clientSecret') return lift(key, text);
    if (field === 'headers') return PLAIN_HEADER.test(key) ? text : lift(key, text);
    if (field === 'oauth') return text;
    const followsSecretFlag = /^-[\w-]+$/.test(key) && !text.startsWith('-') && SECRET_WORD.test(key);
    const isHeaderArgument = /^(?:-H|--header)$/.test(key);
    return followsSecretFlag || isHeaderArgument ? lift(key.replace(/^-+/, ''), text) : liftParts(text);
  });
  return { definition, lifted };
}

/** The value of each variable that the definition names, and the names that have none. */
export function gatherVariables(
  definition: SourceDefinition,
  valueOf: (name: string) => string | undefined,
): { variables: Variables; missing: string[] } {
  const variables: Variables = {};
  const missing = new Set<string>();
  rewritten(definition, (text) => {
    for (const [, name = '', fallback] of text.matchAll(VARIABLE)) {
      const value = valueOf(name) ?? fallback;
      if (value === undefined) missing.add(name);
      else variables[name] = value;
    }
    return text;
  });
  return { variables, missing: [...missing] };
}

export const expand = (text: string, variables: Variables): string =>
  text.replace(VARIABLE, (_whole, name: string) => variables[name] ?? '');

export const expanded = <Definition extends SourceDefinition>(
  definition: Definition,
  variables: Variables,
): Definition => rewritten(definition, (text) => expand(text, variables));

/** Undefined when they were sealed under another secret. */
export function tryVariables(secrets: Secrets, { sealed }: ToolSource): Variables | undefined {
  const json = sealed ? secrets.open(sealed) : '{}';
  return json ? (JSON.parse(json) as Variables) : undefined;
}

export function variablesOf(secrets: Secrets, source: ToolSource): Variables {
  const variables = tryVariables(secrets, source);
  if (variables) return variables;
  const message = `The credentials of ${source.name} were saved under another CREWCALL_SECRET. An admin must enter them again.`;
  throw new CrewcallError('INVALID_INPUT', message);
}

function hide(text: string, variables: [name: string, value: string][]): string {
  return variables
    .map(([, value]) => value.replace(/^(?:bearer|basic|token) /i, ''))
    .filter((value) => value.length >= SHORTEST_SECRET)
    .reduce((shown, value) => shown.replaceAll(value, '[secret]'), text);
}

/** For a result, in which some servers repeat a credential. Other values, such as a folder, the agent may need. */
export function withoutSecrets(secrets: Secrets, source: ToolSource, text: string): string {
  const { definition } = source;
  const headers = definition.type === 'stdio' ? '' : Object.values(definition.headers).join();
  const variables = Object.entries(tryVariables(secrets, source) ?? {});
  return hide(
    text,
    variables.filter(([name]) => SECRET_WORD.test(name) || headers.includes(name)),
  );
}

/** For a failure, which may quote anything that a program was started with. */
export const withoutVariables = (secrets: Secrets, source: ToolSource, text: string): string =>
  hide(text, Object.entries(tryVariables(secrets, source) ?? {}));
