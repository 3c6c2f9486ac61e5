import type { Operation } from '../operation.ts';
import { choicesOf, fieldOf, isRequired } from './fields.ts';

/** What people call a field: its flag, else its key in plain words. */
export function labelOf(operation: Operation, key: string): string {
  const flag = Object.entries(operation.line?.flags ?? {}).find(([, target]) => target === key);
  return flag ? `--${flag[0]}` : placeholderOf(key);
}

const placeholderOf = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

const MAX_SPELLED_CHOICES = 4;

function valueOf(operation: Operation, key: string): string {
  const choices = choicesOf(operation, key);
  return choices && choices.length <= MAX_SPELLED_CHOICES ? choices.join('|') : placeholderOf(key);
}

/** Such as `run [--model model] [--budget budget-usd] <request>`. */
export function usageOf(operation: Operation): string {
  const { words = [], list, rest, flags = {} } = operation.line ?? {};
  const positional = (key: string, more = ''): string =>
    isRequired(operation, key) ? `<${valueOf(operation, key)}>${more}` : `[${valueOf(operation, key)}]${more}`;
  const options = Object.entries(flags).map(([name, key]) =>
    fieldOf(operation, key).type === 'boolean' ? `[--${name}]` : `[--${name} ${valueOf(operation, key)}]`,
  );
  return [
    operation.name,
    ...words.map((key) => positional(key)),
    ...options,
    ...(list ? [positional(list, '…')] : []),
    ...(rest ? [positional(rest)] : []),
  ].join(' ');
}
