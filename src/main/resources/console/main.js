// Shows the view that the address names, and keeps it fresh while someone can see it.
import { key } from './api.js';
import { h, morphChildren } from './dom.js';
import { card, empty, heading } from './parts.js';
import { database } from './views/database.js';
import { executors, job, jobs } from './views/jobs.js';
import { ledger, position } from './views/ledger.js';
import { queue, queues } from './views/queues.js';
import { schedule, schedules } from './views/schedules.js';
import { workflow, workflows } from './views/workflows.js';

const REFRESH_MS = 3000;

/** Each view, and the section that it belongs to. */
const VIEWS = new Map(Object.entries({
  queues: [queues, 'queues'], queue: [queue, 'queues'], jobs: [jobs, 'jobs'], job: [job, 'jobs'],
  executors: [executors, 'executors'], schedules: [schedules, 'schedules'], schedule: [schedule, 'schedules'],
  workflows: [workflows, 'workflows'], workflow: [workflow, 'workflows'], ledger: [ledger, 'ledger'],
  position: [position, 'ledger'], database: [database, 'database'],
}));

const main = document.querySelector('main');
const [live, stale, signOut] = ['live', 'stale', 'sign-out'].map((id) => document.getElementById(id));
let shownHash = null;
let latest = 0;
let timer;

async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  const began = performance.now();
  const hash = location.hash;
  const [, name, query] = hash.match(/^#\/([a-z]+)\??(.*)$/s) ?? [];
  const [view, section] = VIEWS.get(name) ?? VIEWS.get('queues');
  markSection(section);
  main.ariaBusy = hash !== shownHash;
  const { content, problem } = await view(Object.fromEntries(new URLSearchParams(query))).then(
    (content) => ({ content }),
    (problem) => ({ problem }));
  if (turn !== latest) return;

  main.ariaBusy = false;
  signOut.hidden = !key.get();
  const outage = problem && hash === shownHash && !['unauthenticated', 'not_found'].includes(problem.code);
  stale.hidden = !outage;
  if (outage) {
    stale.textContent = `This page may be out of date: ${problem.message}.`;
  } else if (problem?.code === 'unauthenticated') {
    return askForKey();
  } else {
    show(hash, content ?? failure(problem));
    if (problem) shownHash = null;
  }
  // A slow database is asked less often.
  if (isWatched()) timer = setTimeout(refresh, Math.max(REFRESH_MS, 10 * (performance.now() - began)));
}

const isWatched = () => !document.hidden && live.ariaPressed === 'true';

function markSection(section) {
  for (const tab of document.querySelectorAll('nav a')) {
    tab.ariaCurrent = tab.hash === `#/${section}` ? 'page' : null;
    if (tab.ariaCurrent) document.title = `${tab.textContent} · Dibs`;
  }
}

function show(hash, content) {
  const wanted = h('div', {}, content);
  if (hash === shownHash) return morphChildren(main, wanted);
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  main.replaceChildren(...wanted.childNodes);
  if (focused) ([...main.querySelectorAll('[name]')].find((field) => field.name === focused.name) ?? main).focus();
  shownHash = hash;
}

function failure(problem) {
  const titles = { not_found: 'Not found', forbidden: 'Not allowed', invalid_request: 'That filter is not valid' };
  return [
    heading(titles[problem.code] ?? 'Could not load this page'),
    card(null, empty(problem.message, problem.code in titles ? 'Go back, or pick a section above.' : 'The console keeps trying while it is live.')),
  ];
}

function askForKey() {
  const refused = key.get() != null;
  key.clear();
  signOut.hidden = true;
  shownHash = null;
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(event.target.elements.key.value.trim());
    refresh();
  };
  main.replaceChildren(h('form', { class: 'card sign-in', onsubmit },
    h('h1', {}, 'Sign in'),
    h('p', {}, 'A key with the read scope shows everything. Changes need manage or admin. The key stays in this tab.'),
    refused && h('p', { class: 'error', role: 'alert' }, 'That key was not accepted.'),
    h('label', {}, 'API key', h('input', { name: 'key', type: 'password', required: true, pattern: '[ -~]+', autocomplete: 'off' })),
    h('button', { class: 'primary' }, 'Sign in')));
  main.querySelector('input').focus();
}

/** A hidden or paused console makes no calls, so that Dibs can scale to zero. */
function watchChanged() {
  if (!isWatched()) clearTimeout(timer);
  else if (!main.querySelector('.sign-in')) refresh();
}

live.onclick = () => {
  live.ariaPressed = live.ariaPressed !== 'true';
  watchChanged();
};
signOut.onclick = () => {
  key.clear();
  refresh();
};
document.getElementById('skip').onclick = () => main.focus();
document.getElementById('theme').onclick = () => {
  const dark = getComputedStyle(document.documentElement).colorScheme === 'dark';
  localStorage.setItem('dibs-theme', dark ? 'light' : 'dark');
  applyTheme();
};

const systemDark = matchMedia('(prefers-color-scheme: dark)');

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem('dibs-theme') ?? (systemDark.matches ? 'dark' : 'light');
}

systemDark.onchange = applyTheme;
document.addEventListener('visibilitychange', watchChanged);
addEventListener('hashchange', refresh);
addEventListener('refresh', refresh);
applyTheme();
refresh();
