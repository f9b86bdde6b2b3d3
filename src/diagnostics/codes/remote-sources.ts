// Fetching a remote source.
import { defineCode } from '../define-code.ts';

export const remoteInvalid = defineCode('remote-invalid', 'error', {
  summary: 'A remote source is malformed, or could be parsed as an option of git or npm.',
  example: { reason: 'its ref starts with a dash' },
  message: ({ reason }) => `This source cannot be fetched: ${reason}.`,
  hint: 'Use a directory, owner/repo[/dir][#ref], a git URL, npm:name[@version], an HTTP URL or name@marketplace.',
});

export const fetchFailed = defineCode('fetch-failed', 'error', {
  summary: 'A remote source could not be fetched.',
  example: { cause: 'the repository was not found.' },
  message: ({ cause }) => `Fetching failed: ${cause}`,
  hint: 'Check the URL, the network and your access. Start a local path with ./ to keep it from being fetched.',
});

export const credentialNotKept = defineCode('credential-not-kept', 'error', {
  summary: 'A source could not be fetched again without the credential that its URL contained.',
  example: { cause: 'Fetching failed: authentication is required.' },
  message: ({ cause }) => `The credential in this URL was not stored. ${cause}`,
  hint: 'Run `install` or `marketplace add` with the whole URL again, or set up a git credential helper.',
});

export const archiveRefused = defineCode('archive-refused', 'error', {
  summary: 'An archive is damaged, too large, differs from its pinned hash or names a path outside itself.',
  example: { reason: 'it differs from its pinned hash' },
  message: ({ reason }) => `The archive is refused: ${reason}.`,
  hint: 'Nothing from it was kept. Report this to its publisher.',
});
