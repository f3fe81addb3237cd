const NAMED_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

const literal = (text: string): string => text.replace(/[^\w\s]/g, (mark) => `[${mark.replace(/[\\\]^]/, '\\$&')}]`);

/** A character as it is, or as URLs (twice over), forms, HTML, JSON, YAML and Markdown escape it. */
function escapesOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const code = character.codePointAt(0) ?? 0;
  const forms = [
    Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'),
    `&#0*${code};`,
    `&#x0*${code.toString(16)};`,
    character.replace(/[\s\S]/g, (unit) => `\\\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    NAMED_ENTITIES[character] && `&${NAMED_ENTITIES[character]};`,
    character === ' ' && '\\+',
    character === "'" && "''",
    `\\\\{0,3}${literal(character)}`,
  ];
  return `(?:${forms.filter(Boolean).join('|')})`;
}

/** Base64 depends on where in a group of three bytes the value starts, and its edges on the bytes beside it. */
function base64Of(bytes: Buffer): string[] {
  return [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
}

/** Matches a secret in the forms in which servers repeat what they were sent. */
export function formsOf(secret: string): RegExp {
  const bytes = Buffer.from(secret);
  // A shorter run would also match ordinary words.
  const encoded = [bytes.toString('hex'), ...base64Of(bytes)]
    .filter((form) => form.length >= 6)
    .map((form) => form.replace(/[+/]/g, '(?:[-+/_]|%2[bf])'));
  return new RegExp([[...secret].map(escapesOf).join(''), ...encoded].join('|'), 'gi');
}
