import { hash } from 'node:crypto';

// The link usually opens in another tab than the page that asked for it, so where to go next is kept in storage.
const SCRIPT = `
const show = (id) => document.querySelectorAll('section').forEach((part) => { part.hidden = part.id !== id; });
const asked = new URLSearchParams(location.search).get('next');
if (asked) localStorage.setItem('crewcall.next', JSON.stringify({ path: asked, until: Date.now() + 900000 }));
function destination() {
  const next = JSON.parse(localStorage.getItem('crewcall.next'));
  localStorage.removeItem('crewcall.next');
  const url = new URL(next && next.until > Date.now() ? next.path : '/', location.origin);
  return url.origin === location.origin ? url.href : '/';
}
const button = document.querySelector('button');
const refresh = () => show(location.hash.length > 1 ? 'ready' : 'ask');
addEventListener('hashchange', refresh);
refresh();
button.addEventListener('click', async () => {
  button.disabled = true;
  let problem = 'The server could not be reached. Try again.';
  try {
    const response = await fetch('/sign-in', { method: 'POST', body: JSON.stringify({ code: location.hash.slice(1) }) });
    if (response.ok) return location.replace(destination());
    problem = (await response.json()).error.message;
  } catch {}
  document.querySelector('[role=alert]').textContent = problem;
  button.disabled = false;
});
`;

export const STYLE = `
:root { color-scheme: light dark; font: 16px/1.55 system-ui, sans-serif; }
body { display: grid; place-items: center; min-height: 100dvh; margin: 0; background: light-dark(#f6f7f9, #111214); color: light-dark(#1c2024, #edeef0); }
main { box-sizing: border-box; width: min(26rem, 100vw - 2rem); padding: 2rem; border: 1px solid light-dark(#dfe1e6, #2e3135); border-radius: 12px; background: light-dark(#fff, #18191b); }
h1 { margin: 0 0 1rem; font-size: 1.35rem; }
code { padding: 0.1em 0.35em; border-radius: 4px; background: light-dark(#eef0f3, #272a2d); white-space: nowrap; }
button { width: 100%; padding: 0.65rem; border: 0; border-radius: 8px; background: #3e55d0; color: #fff; font: inherit; font-weight: 600; cursor: pointer; }
button:disabled { opacity: 0.6; }
[role=alert] { margin-bottom: 0; color: light-dark(#b4232a, #ff9592); }
`;

/** Whole in itself, so that none of the console's files is served before signing in. */
export const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<title>Sign in · Crewcall</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<main>
  <h1>Sign in to Crewcall</h1>
  <section id="ask">
    <p>Type <code>/crew console</code> in Slack, Teams or Discord, and open the link that it gives you.</p>
    <p>On the server, <code>crewcall console</code> prints one.</p>
  </section>
  <section id="ready" hidden>
    <p>Go on only if you asked for this link yourself. It works once.</p>
    <button type="button">Sign in</button>
    <p role="alert"></p>
  </section>
</main>
<script>${SCRIPT}</script>
</html>`;

const sourceOf = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;

export const PAGE_POLICY = `default-src 'none'; script-src ${sourceOf(SCRIPT)}; style-src ${sourceOf(STYLE)}; img-src data:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'`;
