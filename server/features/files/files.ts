// The tools that read, write, list and search the workspace's files.
import type { Feature, Host } from '../../app/feature.ts';
import type { Tool } from '../../team/tool.ts';
import { createFileMemory } from '../../workspace/files/file-memory.ts';
import { createFileChanger } from '../../workspace/files/shared-files.ts';
import { editFile } from './edit-file.ts';
import { listFiles } from './list-files.ts';
import { readFile } from './read-file.ts';
import { searchFiles } from './search-files.ts';
import { writeFile } from './write-file.ts';

export function createFiles(host: Host): Feature {
  const memory = createFileMemory();
  const changeFile = createFileChanger(memory, host.secrets);
  const tools: Tool[] = [
    readFile(host, memory),
    writeFile(host, changeFile),
    editFile(host, changeFile),
    listFiles(host),
    searchFiles(host),
  ];
  return {
    equip: ({ setup }) => ({ tools: tools.filter(({ name }) => setup.tools.includes(name)) }),
    rewound: memory.release,
    release: memory.release,
    erase: async (conversation) => memory.release(conversation),
  };
}
