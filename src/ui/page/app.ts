/** The page: it routes by the address's fragment, `#/APPLICATION/VIEW/ID`, and reads `/api/v1` every second. */
import { type ApplicationInfo, INSTANTS } from '../model.ts';
import { type Child, html, nodesOf } from './dom.ts';
import { clock, duration } from './format.ts';
import { jobs, stages } from './jobs.ts';
import { type Context, faint, link, pill, table, type View } from './parts.ts';
import { queries } from './queries.ts';
import { executors, settings, storage } from './resources.ts';
import { streams } from './streams.ts';

const REFRESH_MS = 1000;
const VIEWS = new Map<string, View>(Object.entries({ jobs, stages, queries, streams, storage, executors, settings }));
const TABS = {
  jobs: 'Jobs',
  queries: 'Queries',
  streams: 'Streams',
  storage: 'Cached data',
  executors: 'Executors',
  settings: 'Settings',
};

/** The server answered, and said no. */
class Refusal extends Error {}

async function get<T>(path: string): Promise<T> {
  const response = await fetch(`api/v1/${path}`);
  const text = await response.text();
  if (!response.ok) throw new Refusal(text);
  return JSON.parse(text, (key, value) => (INSTANTS.has(key) ? Date.parse(value.replace('GMT', 'Z')) : value));
}

function contextOf(application: ApplicationInfo): Context {
  const [{ completed, lastUpdated }] = application.attempts;
  return {
    application,
    get: (path) => get(`applications/${application.id}/${path}`),
    href: (path) => `#/${application.id}/${path}`,
    now: () => (completed ? lastUpdated : Date.now()),
  };
}

function header(context?: Context, current?: string): Child {
  const brand = html(
    'a',
    { class: 'brand', href: '#/' },
    html('img', { src: 'icon.svg', alt: ' ', width: 16, height: 16 }),
    'Faísca',
  );
  if (!context) return brand;
  const tabs = Object.entries(TABS).map(([name, title]) =>
    html('a', { class: 'tab', href: context.href(name), 'aria-current': name === current ? 'page' : undefined }, title),
  );
  return [
    brand,
    html('nav', '', tabs),
    html('span', 'application', context.application.name, faint(context.application.master)),
  ];
}

function applicationList(applications: readonly ApplicationInfo[]): Child {
  return [
    html('h1', '', 'Applications'),
    table(
      applications,
      [
        ['Name', (each) => [link(contextOf(each), '', each.name), faint(each.id)], 'wide'],
        ['Status', ({ attempts }) => (attempts[0].completed ? pill('Ended', 'good') : pill('Not ended', 'odd'))],
        ['Started', ({ attempts }) => clock(attempts[0].startTime)],
        ['Time', ({ attempts }) => duration(attempts[0].duration), 'number'],
      ],
      'There is no event log here. Programs write one when spark.eventLog.enabled is true.',
    ),
  ];
}

/** The first view that has something to show. */
async function openingView({ get }: Context): Promise<string> {
  const lists = Object.entries({ streams: 'streams', jobs: 'jobs?length=1', queries: 'sql?length=1' });
  for (const [name, path] of lists) if ((await get<unknown[]>(path)).length > 0) return name;
  return 'jobs';
}

async function page(): Promise<{ title: string; top: Child; body: Child }> {
  const [, id, named, item] = location.hash.split('/');
  const applications = await get<ApplicationInfo[]>('applications');
  const application = applications.length === 1 ? applications[0] : applications.find((each) => each.id === id);
  if (!application) return { title: 'Faísca', top: header(), body: applicationList(applications) };
  const context = contextOf(application);
  const name = VIEWS.has(named) ? named : await openingView(context);
  const body = await VIEWS.get(name)!(context, /^\d+$/.test(item) ? item : undefined).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return html('p', 'card empty', error.message);
  });
  return { title: `${application.name} · Faísca`, top: header(context, name === 'stages' ? 'jobs' : name), body };
}

/** Changes only what differs, so that focus, selection, scrolling and a click under way all survive a refresh. */
function patch(old: Element, fresh: Element): void {
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  for (const node of before.slice(after.length)) node.remove();
  for (const [at, node] of after.entries()) {
    const current = before[at];
    if (!current) old.append(node);
    else if (current.isEqualNode(node)) continue;
    else if (current instanceof Element && current.cloneNode().isEqualNode(node.cloneNode()))
      patch(current, node as Element);
    else current.replaceWith(node);
  }
}

let latest = 0;
let timer: number | undefined;

async function refresh(): Promise<void> {
  const turn = ++latest;
  const notice = document.getElementById('notice')!;
  clearTimeout(timer);
  try {
    const { title, top, body } = await page();
    if (turn !== latest) return;
    document.title = title;
    patch(document.querySelector('header')!, html('div', '', nodesOf(top)));
    patch(document.querySelector('main')!, html('div', '', nodesOf(body)));
    notice.hidden = true;
  } catch (error) {
    notice.textContent =
      error instanceof Refusal
        ? error.message
        : 'The program does not answer, and has probably ended. This is how it last was.';
    notice.hidden = false;
  }
  if (turn === latest && !document.hidden) timer = setTimeout(refresh, REFRESH_MS);
}

addEventListener('hashchange', refresh);
document.addEventListener('visibilitychange', refresh);
refresh();
