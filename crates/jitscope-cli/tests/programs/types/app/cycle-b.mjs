// This runs before the first statement of the module that it imports.
import { hoisted } from './cycle-a.mjs';

hoisted(await Promise.resolve(1));
