// One notification, as each kind of receiver wants it. A title is the user's text, so it must not become markup or a mention.
import type { NotifyFormat } from '../../../shared/api/settings.ts';

export interface Notification {
  conversation: string;
  title: string;
  state: 'needs_user' | 'paused' | 'idle';
  reason?: string;
  link: string;
}

interface Post {
  headers: Record<string, string>;
  body: string;
}

const OPENINGS = { needs_user: 'Needs you.', paused: 'Paused.', idle: 'The team has finished.' };
/** Discord's flag that keeps it from fetching a message's links for previews. */
const SUPPRESS_EMBEDS = 4;

const sentenceOf = ({ state, reason }: Notification): string => [OPENINGS[state], reason].filter(Boolean).join(' ');
const json = (value: object): Post => ({
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});

const escapeForSlack = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const escapeForDiscord = (text: string): string => text.replace(/[\\*_~`|<>[\]@:]/g, '\\$&');

export const FORMATS: Record<NotifyFormat, (notification: Notification) => Post> = {
  json,

  ntfy: (notification) => ({
    headers: {
      'content-type': 'text/plain; charset=utf-8',
      // A header holds only ASCII, so ntfy reads RFC 2047.
      'x-title': `=?UTF-8?B?${Buffer.from(notification.title).toString('base64')}?=`,
      'x-click': notification.link,
      'x-priority': notification.state === 'idle' ? 'default' : 'high',
    },
    body: sentenceOf(notification),
  }),

  slack(notification) {
    const text = escapeForSlack(`${notification.title}\n${sentenceOf(notification)}`);
    return json({
      // A phone's banner shows `text`, and the channel shows `blocks`.
      text,
      mrkdwn: false,
      unfurl_links: false,
      blocks: [
        { type: 'section', text: { type: 'plain_text', text, emoji: false } },
        { type: 'section', text: { type: 'mrkdwn', text: `<${notification.link}|Open in Muster>` } },
      ],
    });
  },

  discord: (notification) =>
    json({
      content: `**${escapeForDiscord(notification.title)}**\n${escapeForDiscord(sentenceOf(notification))}\n${notification.link}`,
      allowed_mentions: { parse: [] },
      flags: SUPPRESS_EMBEDS,
    }),
};

/** These services take no other format, so their addresses need not name it. */
const BY_HOST = new Map<string, NotifyFormat>([
  ['ntfy.sh', 'ntfy'],
  ['hooks.slack.com', 'slack'],
  ['discord.com', 'discord'],
  ['discordapp.com', 'discord'],
]);

export const formatFor = (url: URL): NotifyFormat => BY_HOST.get(url.hostname) ?? 'json';
