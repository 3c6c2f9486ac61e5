import type { McpTool } from '../tool.ts';

export const voiceTools: McpTool[] = [];
