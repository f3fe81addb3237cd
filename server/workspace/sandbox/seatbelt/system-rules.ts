// What every command may ask of macOS, apart from files and the network.
import { allow, quote } from './syntax.ts';

const each = (filter: string, names: string): string[] =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `(${filter} ${quote(name)})`);

/** The hardware, the system's version and its limits. A prefix as wide as `kern.` would also give away environments. */
const SYSCTLS = [
  ...each('sysctl-name-prefix', 'hw. machdep.cpu. kern.os kern.proc.pid. kern.proc.pgrp. net.routetable.'),
  ...each(
    'sysctl-name',
    `kern.argmax kern.bootargs kern.boottime kern.hostname kern.ipc.somaxconn kern.maxfiles kern.maxfilesperproc
    kern.maxproc kern.ngroups kern.secure_kernel kern.tcsm_available kern.tcsm_enable kern.usrstack64 kern.version
    machdep.ptrauth_enabled security.mac.lockdown_mode_state sysctl.proc_cputype sysctl.proc_translated vm.loadavg`,
  ),
];

/**
 * Users and groups, the temporary folder's path, logging, power, and the check of certificates. A service acts outside
 * the sandbox, so those that open programs, the keychain, the clipboard or preferences are left out.
 */
const SERVICES = each(
  'global-name',
  `com.apple.system.opendirectoryd.libinfo com.apple.system.opendirectoryd.membership com.apple.bsd.dirhelper
  com.apple.logd com.apple.system.logger com.apple.system.notification_center com.apple.PowerManagement.control
  com.apple.trustd.agent`,
);

export const PROCESS_RULES = `(allow process-exec process-fork)
(allow signal (target same-sandbox))
; Either of two rights lets a process read another's environment, and only an explicit denial withholds them.
(deny process-info*)
(deny process-info-pidinfo)
(allow process-info* (target self) (target same-sandbox))
(allow process-info-pidinfo (target self) (target same-sandbox))
(deny sysctl-read)
${allow('sysctl-read', SYSCTLS)}
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
; Java and V8 ask about the processor with what counts as a write.
(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))
${allow('mach-lookup', SERVICES)}
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow ipc-posix-sem ipc-posix-shm)`;

/** The rest of `/dev` is closed, since the user's own terminals are there and a command could read what is typed. */
export const DEVICE_RULES = `(deny file-read* file-write* (subpath "/dev"))
(allow file-read* (literal "/dev") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow pseudo-tty)
(allow file-read* file-write* file-ioctl
  (regex #"^/dev/(null|zero|stdin|stdout|stderr|tty|ptmx|dtracehelper)$")
  (subpath "/dev/fd")
  (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))`;
