import { equal, match, ok } from 'node:assert/strict';
import { parseHTML } from 'linkedom';

export const task = 'Build the page that brief.md asks for.';

export function check({ read }) {
  const { document } = parseHTML(read('index.html'));
  equal(document.querySelectorAll('h1').length, 1);
  ok(document.querySelector('html[lang]') && document.querySelector('meta[name=viewport]'));
  for (const fact of ['Spoke & Chain', '12 Canal Street', 'Puncture', '65'])
    ok(document.body.textContent.includes(fact));
  equal(document.querySelectorAll('table tbody tr').length, 4);
  for (const name of ['name', 'email', 'service', 'date']) {
    const field = document.querySelector(`form[action="/book"] [name=${name}][required]`);
    ok(field.closest('label') ?? document.querySelector(`label[for="${field.id}"]`), `${name} has no label.`);
  }
  for (const link of document.querySelectorAll('a[href^="#"]')) ok(document.querySelector(link.getAttribute('href')));
  equal(document.querySelector('script, [src^=http], link[href^=http]'), null);
  match(read('style.css'), /prefers-color-scheme/);
}
