// The run that the page is about.
import { hasBlock, unpackBlock, unpackText } from './blocks.js';

if (!hasBlock('end')) {
  document.body.textContent =
    'This page is cut short. Copy it again, or write it again with jitscope report --html.';
  throw new Error('The page is cut short.');
}

const [runText, packedStacks] = await Promise.all([unpackText('document'), unpackBlock('stacks')]);

/** @type {import('./schema').Document} */
export const run = JSON.parse(runText);
export const stackBytes = packedStacks;
