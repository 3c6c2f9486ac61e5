import { CrewcallError } from '../../core/errors.ts';

// HTTP tells apart the limits that chat words alike.

export class TooLarge extends CrewcallError {
  constructor(message: string, field?: string) {
    super('LIMIT_EXCEEDED', message, { field });
  }
}

export class TooFrequent extends CrewcallError {
  constructor(message: string) {
    super('LIMIT_EXCEEDED', message);
  }
}
