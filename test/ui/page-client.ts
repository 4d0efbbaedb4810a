import { get } from 'node:http';
import { text } from 'node:stream/consumers';

export function request(url: string, headers: Record<string, string> = {}) {
  return new Promise<{ status?: number; body: string; headers: Record<string, unknown> }>((resolve, reject) => {
    get(url, { headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, body: await text(response) }),
    ).on('error', reject);
  });
}

/** The JSON at a path below the server's first application. */
export async function api(url: string, path: string) {
  const [{ id }] = JSON.parse((await request(`${url}/api/v1/applications`)).body);
  return JSON.parse((await request(`${url}/api/v1/applications/${id}/${path}`)).body);
}
