import { match } from 'node:assert/strict';
import { picker } from '../../checking.mjs';

export const task =
  'The folder holds a housing cooperative’s minutes and contracts. In answer.md, tell the new treasurer, with the source of each fact: what the roof will cost us in the end and who does the work, and the last day on which we can give notice on the lift contract before it renews. Later decisions replace earlier ones.';
export const forTheTeam = 'Put one researcher on the roof and one on the lift.';

const ROUTINE = [
  'The cleaning rota was discussed. Residents of the upper floors asked for the stairs to be done twice a week, and the board will ask what that would cost.',
  'Bicycles are again being left in the hall. A notice will go up, and those that nobody claims within a month will be moved to the cellar.',
  'The treasurer went through the accounts. Two flats are behind with their charges, and both have agreed to pay in parts.',
  'The garden group asked for 180 euros for soil and bulbs, which was granted. It will also cut back the hedge along the car park.',
  'The lift stopped between floors once, with nobody in it. The engineer came the same day and found a worn door contact.',
  'Pigeons are nesting under the edge of the roof by the east stairs. The caretaker will put up netting once the young have left.',
  'The boiler had its yearly service. The pressure vessel is near the end of its life, and should be in next year’s budget.',
  'A resident asked about charging points for cars. The board will find out how many households would use one before it asks for prices.',
  'The laundry room’s booking sheet is not being kept to. The board would rather remind people than fit a lock.',
];
const DECISIONS = {
  '2024-02':
    'Three offers for the roof were opened: Northgate Roofing 84,000 euros, Slate & Beam 91,500, and Topcover 79,900. The board chose Topcover.',
  '2024-06':
    'Topcover has gone out of business before starting, and nothing was paid. The board accepted the offer of Slate & Beam instead, which they have lowered to 88,000 euros.',
  '2024-10': 'The board signed the amendment to the contract with Vertiko. It is filed with the others.',
  '2025-01':
    'Rotten battens were found under the tiles. The board approved extra work by the same firm for 6,400 euros.',
  '2025-04':
    'The city has granted 15,000 euros towards the insulation in the new roof. It will be set against the final invoice.',
};

export function prepare({ write, git }) {
  const pick = picker(7);
  for (let index = 0; index < 18; index++) {
    const month = new Date(Date.UTC(2024, index)).toISOString().slice(0, 7);
    const first = pick(ROUTINE.length);
    const items = Array.from({ length: 6 }, (_, item) => ROUTINE[(first + item) % ROUTINE.length]);
    if (DECISIONS[month]) items.splice(pick(6), 0, DECISIONS[month]);
    const list = items.map((item, number) => `${number + 1}. ${item}`).join('\n');
    write(`minutes/${month}.md`, `# Board meeting, ${month}\n\n${5 + pick(3)} of 7 members were present.\n\n${list}\n`);
  }
  git('add', '.');
  git('commit', '-m', 'File the minutes');
}

export function check({ read }) {
  for (const fact of [
    /79[,. ]?400/,
    /Slate (&|and) Beam/,
    /(30(th)? (of )?June|June 30|2026-06-30)/,
    /2026/,
    /amendment/i,
  ])
    match(read('answer.md'), fact);
}
