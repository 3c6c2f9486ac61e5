import { z } from 'zod';

// The server's rules come with their schemas. Zod would try to compile those, which the page's content policy forbids.
z.config({ jitless: true });
