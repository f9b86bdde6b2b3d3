export { runModule } from '../opencode-code/module-hooks.ts';
