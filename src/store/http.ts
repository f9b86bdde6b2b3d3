// HTTP GET with the proxy variables, URL credentials and per-origin headers, none of which `fetch` handles.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

export interface HttpResource {
  url: string;
  headers?: Record<string, string>;
}

export const isHttpUrl = (url: string): boolean => /^https?:\/\//i.test(url);

/** Returns whether both URLs are valid and have the same scheme, host and port. */
export function hasSameHttpOrigin(first: string, second: string): boolean {
  return isHttpUrl(first) && URL.canParse(first) && URL.parse(first)?.origin === URL.parse(second)?.origin;
}

/**
 * Returns the body of a 2xx response, following redirects. `headers` and the URL's user and password are sent only until
 * a redirect leaves the origin of `url`. `timeoutMs` covers reading the body too.
 */
export async function openHttpStream({ url, headers }: HttpResource, timeoutMs: number): Promise<http.IncomingMessage> {
  const signal = AbortSignal.timeout(timeoutMs);
  let current = new URL(url);
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const client = current.protocol === 'https:' ? https : http;
    const agent = new client.Agent({ proxyEnv: process.env });
    const request = client.get(current, { agent, signal, headers: { 'user-agent': 'plugport', ...headers } });
    const [response] = (await once(request, 'response')) as [http.IncomingMessage];
    // From here on a failure is reported by the response stream.
    request.on('error', () => {});
    const { statusCode = 0 } = response;
    if (statusCode >= 200 && statusCode < 300) return response;
    response.destroy();
    const { location } = response.headers;
    if (!REDIRECT_STATUSES.has(statusCode) || !location) throw new Error(`the server answered ${statusCode}`);

    const next = new URL(location, current);
    if (next.protocol !== 'https:' && next.protocol !== current.protocol) {
      throw new Error(`the server redirected from ${current.protocol} to ${next.protocol}`);
    }
    if (next.origin === current.origin) [next.username, next.password] = [current.username, current.password];
    else headers = undefined;
    current = next;
  }
  throw new Error(`the server redirected more than ${MAX_REDIRECTS} times`);
}
