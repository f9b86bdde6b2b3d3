import { validateSourceTree } from '../../src/validate/validate-tree.ts';

export async function validateTree(tree, options?) {
  return (await validateSourceTree(tree, options)).diagnostics;
}
