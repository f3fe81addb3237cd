/** What the server accepts from clients. Each is far above real use, and refused at once with its name. */
export const INPUT_LIMITS = {
  /** One message from a user, in UTF-16 units. */
  textLength: 200_000,
  /** The outside data that goes with one. */
  dataLength: 300_000,
  titleLength: 200,
  /** Files with one message, and the size of each. */
  attachments: 10,
  attachmentBytes: 50 * 1024 * 1024,
  /** One WebSocket message or HTTP body. */
  commandBytes: 1024 * 1024,
  importBytes: 128 * 1024 * 1024,
  /** Commands that a token, or one socket of an owner's, may send at once, and how many it regains each second. */
  commandBurst: 2000,
  commandsPerSecond: 500,
  sockets: 2000,
  /** Every token can open this many, even when others have reached that limit. */
  socketsAssured: 20,
  /** The HTTP requests and reads of history that a viewer or an operator has in progress, and those that wait. */
  requestsAtOnce: 16,
  requestsWaiting: 2000,
  /** How far a viewer may fall behind before it is closed. */
  backlogBytes: 8 * 1024 * 1024,
} as const;

/** Events in one page of history. */
export const PAGE_SIZE = 500;

/** Names in one presence frame. */
export const PRESENCE_NAMES = 50;

/** The version of the events that this Muster writes, in its store and in exports. */
export const EVENT_FORMAT = 1;

/** For one request that asks which mentions are files. */
export const MENTION_LIMITS = { count: 500, length: 500 };

/** How long providers promise to keep a prompt in their cache, from the start of the last request that used it. */
export const CACHE_LIFETIME_MS = 5 * 60_000;
