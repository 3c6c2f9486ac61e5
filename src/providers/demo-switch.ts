import type { ModelAccess, Models } from '../core/ports/models.ts';

const hasKey = ({ keys }: ModelAccess): boolean => Object.values(keys).some(Boolean);

/** The scripted model for a first run, until a key is saved. From then on it is never used, key or no key. */
export function demoUntilKeyed(demo: Models, real: Models): Models {
  let current = demo;
  function modelsFor(access: ModelAccess): Models {
    if (hasKey(access)) current = real;
    return current;
  }
  return {
    resolve: (access, id) => modelsFor(access).resolve(access, id),
    defaultId: (access) => modelsFor(access).defaultId(access),
    cheapId: (access, fallbackId) => modelsFor(access).cheapId(access, fallbackId),
    // A key that is only being tested ends nothing.
    list: (access, ...more) => (hasKey(access) ? real : current).list(access, ...more),
  };
}
