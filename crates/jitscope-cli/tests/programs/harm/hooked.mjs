import { register } from 'node:module';

register('./hooks.mjs', import.meta.url);
console.log((await import('virtual:double')).default(21));
