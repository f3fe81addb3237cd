/** The command line names something that cannot be, so the command ends with 2. */
export class WrongUsage extends Error {}
