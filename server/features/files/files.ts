// The tools that read, write, list and search the workspace's files.
import type { Feature, Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import { openApprovedContent } from '../../workspace/approved/approved-content.ts';
import { createFileMemory } from '../../workspace/files/file-memory.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { createFileChanger } from '../../workspace/files/shared-files.ts';
import { createAuthorships } from '../../workspace/sandbox/authorship.ts';
import { privateFoldersOf } from '../../workspace/sandbox/places.ts';
import { editFile } from './edit-file.ts';
import { listFiles } from './list-files.ts';
import { readFile } from './read-file.ts';
import { searchFiles } from './search-files.ts';
import { writeFile } from './write-file.ts';

export function createFiles(host: Host): Feature {
  const memory = createFileMemory();
  const change = createFileChanger(memory, host.secrets, host.use(openApprovedContent).wrote);
  /** Commands may use a `.env` or key file that the team wrote. */
  const changeFile: typeof change = (what) => {
    if (!isSensitive(what.name)) return change(what);
    const { root } = privateFoldersOf(host.dataFolder, what.author.conversation);
    const end = host.use(createAuthorships).in(root).beginWrite(what.file);
    return change(what).finally(end);
  };
  const tools: Tool[] = [
    readFile(host, memory),
    writeFile(host, changeFile),
    editFile(host, changeFile),
    listFiles(host),
    searchFiles(host),
  ];
  return {
    equip: ({ setup }) => ({ tools: tools.filter(({ name }) => setup.tools.includes(name)) }),
    rewound: memory.forgetAll,
    erase: async (conversation) => memory.forgetAll(conversation),
  };
}
