import type { SkillSummary } from '~server/store/queries/workspaces.ts';
import { operate } from '../api/client.ts';

export type ListedSkill = Pick<
  SkillSummary,
  'id' | 'name' | 'description' | 'category' | 'version' | 'audience' | 'active'
>;

export interface Skill extends ListedSkill {
  instructions: string;
  documents: string[];
  versions: { version: number; savedBy: string; savedAt: string }[];
  agents: string[];
  audienceInWords: string;
}

export const WHEN_TO_USE = { label: 'When to use it', description: 'Agents decide by this whether to load the skill.' };

export const switchSkill = (skill: string, isOn: boolean): Promise<unknown> =>
  operate(isOn ? 'skills on' : 'skills off', { skill });
