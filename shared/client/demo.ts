/** The first message of a conversation that was created with `demo`. */
export const DEMO_JOB = 'The tests in this project fail. Find out why, fix it and have the fix reviewed.';
