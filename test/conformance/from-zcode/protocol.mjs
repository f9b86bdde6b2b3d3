// In ZCode the payload has camel-case keys, and `continue: false` denies the call.
import { json } from 'node:stream/consumers';

const { toolInput } = await json(process.stdin);
if (process.env.ZCODE_PLUGIN_NAME && toolInput.command === 'touch protocol')
  console.log(JSON.stringify({ continue: false, stopReason: 'PROTOCOL-REASON' }));
