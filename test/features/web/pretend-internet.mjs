// Loaded into the server under test, in place of DNS. Every name under `.test` is a public host, `intranet.test` is a
// private one, and all lead to the loopback. No other name exists, so nothing leaves the machine.
import dns from 'node:dns/promises';
import { appendFileSync, readFileSync } from 'node:fs';
import { isIP, Socket } from 'node:net';

/** Not an address at all, so it counts as neither loopback nor private, and only the patch below can connect to it. */
const PUBLIC = 'public';
// Commands inherit the server's environment, and must not load this.
delete process.env.NODE_OPTIONS;

const timesAsked = (name) =>
  readFileSync(process.env.LOOKUP_LOG, 'utf8')
    .split('\n')
    .filter((line) => line === name).length;

dns.lookup = async (name) => {
  appendFileSync(process.env.LOOKUP_LOG, `${name}\n`);
  if (isIP(name)) return [{ address: name, family: isIP(name) }];
  if (name === 'intranet.test') return [{ address: '127.0.0.1', family: 4 }];
  // This one changes its answer after the first, to an address where nothing listens.
  if (name === 'fickle.test' && timesAsked(name) > 1) return [{ address: '::1', family: 6 }];
  if (name.endsWith('.test')) return [{ address: PUBLIC, family: 4 }];
  throw new Error(`${name} does not exist`);
};

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const options = args.flat()[0];
  const { lookup } = options;
  const real = ({ address, family }) => ({ address: address === PUBLIC ? '127.0.0.1' : address, family });
  if (lookup)
    options.lookup = (name, wanted, give) =>
      lookup(name, { all: true }, (error, found) =>
        wanted.all ? give(error, found.map(real)) : give(error, real(found[0]).address, found[0].family),
      );
  return connect.apply(this, args);
};
