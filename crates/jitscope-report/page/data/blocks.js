// The compressed blocks at the end of the page.

/** @param {string} id */
export function hasBlock(id) {
  return document.getElementById(id) !== null;
}

/** @param {string} id */
export async function unpackBlock(id) {
  const binary = atob(document.getElementById(id)?.textContent ?? '');
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  const plain = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(plain).arrayBuffer());
}

/** @param {string} id */
export async function unpackText(id) {
  // A script's byte order mark counts in its columns.
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(await unpackBlock(id));
}
