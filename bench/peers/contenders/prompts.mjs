export const MODEL = 'bench-model';
export const API_KEY = 'unused';
export const LEADER = 'You lead a team. Assign the work to members, then summarise their results.';
export const MEMBER = 'You are a team member. Do the task you are given.';
