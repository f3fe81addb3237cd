import { stripVTControlCharacters } from 'node:util';
import type { Locator, Page } from 'playwright-core';
import { z } from 'zod';
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import type { Tool, ToolContext, ToolResult } from '../../../team/tool.ts';
import { endpointOf, webUrl } from '../endpoints.ts';
import type { WebPolicy } from '../policy.ts';
import { routeForSecret } from '../secrets.ts';
import { navigating, open } from './navigation.ts';
import { describeErrors, describePage, screenshot } from './report.ts';
import type { Session } from './session.ts';
import type { Sessions, Slot } from './sessions.ts';
import { withTimeLimit } from './time-limit.ts';

const parameters = z.object({
  action: z.enum([
    'open',
    'read',
    'click',
    'type',
    'press',
    'select',
    'scroll',
    'back',
    'console',
    'screenshot',
    'close',
  ]),
  url: z.string().optional(),
  ref: z.string().optional().describe('An element, such as e5'),
  text: z.string().optional().describe('Text to type, key to press, option to select, or up or down'),
  width: z.int().min(0).max(2000).optional().describe('Of the window'),
  dark: z.boolean().optional(),
});
type Args = z.infer<typeof parameters>;

const CHANGING = ['click', 'type', 'press', 'select'];
/** Other keys could edit or copy a secret, and what is left of it would not be recognised. */
const KEYS_SAFE_WITH_SECRETS = ['Enter', 'Tab', 'Shift+Tab', 'Escape', 'PageUp', 'PageDown'];

function need(args: Args, field: 'url' | 'ref' | 'text'): string {
  const value = args[field];
  if (value === undefined) throw new Error(`The action ${args.action} needs ${field}.`);
  return value;
}

async function find(page: Page, ref: string): Promise<Locator> {
  const element = page.locator(`aria-ref=${ref}`);
  const count = (): Promise<number> => element.count().catch(() => 0);
  if (/^(f\d+)?e\d+$/.test(ref) && (await withTimeLimit(page, count())) > 0) return element;
  throw new Error(`The page has no element ${ref}. Read it again for its present refs.`);
}

/** The address of the document that holds an element, which may be a frame from another site. */
async function addressOf(element: Locator): Promise<URL> {
  const handle = await element.elementHandle();
  let frame = await handle?.ownerFrame();
  await handle?.dispose();
  while (frame?.url().startsWith('about:') && frame.parentFrame()) frame = frame.parentFrame();
  return webUrl(frame?.url() ?? '');
}

async function act(
  args: Args,
  session: Session,
  page: Page,
  context: ToolContext,
  policy: WebPolicy,
): Promise<unknown> {
  const { signal } = context;
  const { firewall } = session;
  const element = (): Promise<Locator> => find(page, need(args, 'ref'));
  // Typed text can carry data out, as a URL that the model composed can, so it needs the same consent.
  const consentToTyping = (url: URL) =>
    firewall.reach() === 'public' && policy.request(endpointOf(url), context, false);
  switch (args.action) {
    case 'click':
      return (await element()).click({ signal });
    case 'select':
      return (await element()).selectOption(need(args, 'text'), { signal });
    case 'type': {
      const field = await element();
      const text = policy.grantOf(context).fill(need(args, 'text'));
      const url = await addressOf(field);
      if (text === args.text) await consentToTyping(url);
      else {
        await routeForSecret(url, context, policy);
        firewall.narrow('granted');
      }
      return field.fill(text, { signal });
    }
    case 'press': {
      const key = need(args, 'text');
      if (!KEYS_SAFE_WITH_SECRETS.includes(key)) {
        if (firewall.reach() === 'granted')
          throw new Refusal(
            'forbidden',
            `The browser holds a secret, so it takes only ${KEYS_SAFE_WITH_SECRETS.join(', ')}.`,
          );
        await consentToTyping(args.ref ? await addressOf(await element()) : webUrl(page.url()));
      }
      // The root takes no focus, so the key goes where the focus is. Unlike the keyboard, it awaits a navigation.
      return (args.ref ? await element() : page.locator(':root')).press(key, { signal });
    }
    case 'scroll': {
      if (args.ref) return (await element()).scrollIntoViewIfNeeded({ signal });
      const { width = 0, height = 0 } = page.viewportSize() ?? {};
      await withTimeLimit(page, page.mouse.move(width / 2, height / 2));
      return withTimeLimit(page, page.mouse.wheel(0, height * (args.text === 'up' ? -0.8 : 0.8)));
    }
    default:
      return page.goBack({ waitUntil: 'commit', signal });
  }
}

async function perform(args: Args, slot: Slot, context: ToolContext, policy: WebPolicy): Promise<ToolResult> {
  const { action, width, dark } = args;
  if (action === 'close') return slot.close().then(() => 'The browser is closed.');
  const session = action === 'open' ? await open(need(args, 'url'), slot, context, policy) : slot.session;
  const page = session?.page();
  if (!session || !page) throw new Error('No page is open. Use the action open.');
  if (width) await withTimeLimit(page, page.setViewportSize({ width: Math.max(width, 200), height: 800 }));
  if (dark !== undefined) await withTimeLimit(page, page.emulateMedia({ colorScheme: dark ? 'dark' : 'light' }));
  if (action === 'console') return describeErrors(session);
  if (action === 'screenshot') return screenshot(session, page, policy.grantOf(context), context.signal);
  if (action === 'read') session.shown = undefined;
  else if (action !== 'open')
    await navigating(session, context, policy, () => act(args, session, page, context, policy));
  return describePage(session, session.page() ?? page, context.signal);
}

export const browser = (sessions: Sessions, policy: WebPolicy): Tool<Args> => ({
  name: 'browser',
  description: 'Use a web page. Most actions return its accessibility tree, with refs.',
  parameters,
  // A click must keep its place among the calls, and never be repeated.
  access: 'command',
  prepare: (args) => ({
    async run(context) {
      if (context.permissions === 'readonly' && CHANGING.includes(args.action))
        throw new Refusal('forbidden', 'This conversation is read-only, so the browser can only look.');
      return sessions.use(context, (slot) =>
        perform(args, slot, context, policy).catch(async (error: unknown) => {
          const page = slot.session?.page();
          if (page && error instanceof Error && error.name === 'TimeoutError') await withTimeLimit(page, page.title());
          throw error instanceof Refusal ? error : new Error(stripVTControlCharacters(messageOf(error)));
        }),
      );
    },
  }),
});
