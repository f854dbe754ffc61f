/** The words of a page, without its markup. */
const wordsOf = ({ text }) =>
  text
    .replace(/<[^>]*>/g, ' ')
    .replaceAll('&#39;', "'")
    .replace(/\s+/g, ' ');

/** Follows a reply's redirects, as a browser does, to the page that they end on. */
export async function follow(client, request) {
  const reply = await request;
  return reply.headers.location ? follow(client, client.agent.get(reply.headers.location).accept('html')) : reply;
}

export const read = async (client, request) => wordsOf(await follow(client, request));
