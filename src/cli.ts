#!/usr/bin/env node
import { openApp } from './app.ts';
import { readConfig } from './config.ts';
import { serve } from './server.ts';

const server = await serve(await openApp(readConfig(process.env)));
process.once('SIGTERM', () => void server.close().then(() => process.exit()));
