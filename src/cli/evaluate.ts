import { Command } from 'commander';
import { command as meter } from './evaluate-meter.js';
import { command as rhythm } from './evaluate-rhythm.js';

export const command: Command = new Command('evaluate')
  .description('measure the meter or the rhythm matcher on your own data')
  .addCommand(meter)
  .addCommand(rhythm);
