import { Command } from 'commander';

export const command: Command = new Command('rhythm').description('measure the rhythm matcher on recorded typing');
